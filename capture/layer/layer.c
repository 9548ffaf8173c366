/* An OpenCL loader layer that tells cldbg of the program's calls, and lends it the program's threads.
 *
 * It decides nothing. cldbg gives it a table of the calls to report (calls.go). Each process writes them to a ring
 * in shared memory (ring.go), and most need no answer. After one that asks, the thread makes the calls that it is told
 * to over a socket (remote.go). An answer about a launch may hold for the next ones that are like it (grants.go).
 * Nothing here waits for the device, so a program may launch from an event callback.
 *
 * It needs no OpenCL header: every argument of the functions it touches fits in a word. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <unwind.h>

typedef uintptr_t word;
_Static_assert(sizeof(word) == 8, "capture needs a 64-bit program");
#define PARAMETERS word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n
typedef word (*function)(PARAMETERS);

enum { /* places in the dispatch table */
    RELEASE_CONTEXT = 7, CREATE_BUFFER = 14, RELEASE_MEMORY = 18, PROGRAM_INFO = 32, SET_ARG = 38, EVENT_INFO = 42,
    RETAIN_EVENT = 43, RELEASE_EVENT = 44, PROFILE = 45, FLUSH = 46, READ = 48, COPY = 50, IMAGE_TO_BUFFER = 54, LAUNCH = 59, TASK = 60,
    SET_CALLBACK = 81, SVM_COPY = 129,
    COMPLETE = 158, EXIT = 159, SLOTS = 160 /* those two are not calls of the program's */
};
enum { ARGS = 14, DEPTH = 11, PAGE = 4096, RING = 1 << 20, GRANTS = 16, KERNEL_ARGS = 63 };
enum { ASK_BEFORE = 1, ASK_AFTER = 2, WATCH_BEFORE = 4, WATCH_AFTER = 8, REVOKES = 16, WITH_STACK = 32, RESETS = 64 };
enum { CALL, PEEK, POKE, RETURN };
enum { FROM_BUFFER, FROM_HIDDEN_BUFFER, FROM_IMAGE, FROM_SVM };

struct report { word size, slot, before, asks, call, thread, number, result, status, event, copy_status, grant, args[ARGS], stack[DEPTH]; };
struct frame { word op, target, args[ARGS], scratch[32]; };
struct copy { word after, kind, context, object, offset, size, extent[3], to; };
struct plan { word count; struct copy *copies; };
struct grant { word uses, kernel, mask, digest; struct plan plan; };

/* Shared by cldbg and all the program's processes. */
static struct control {
    _Atomic word loads, launches;
    struct { char signature[ARGS + 1]; unsigned char mode; } calls[SLOTS];
} *control;
static char folder[80];
static function next[SLOTS], ours[SLOTS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest. No command is enqueued under it. */
static int link_fd = -1, gone;
static struct stat link_file;
static struct ring { _Atomic word written, padding[7], read; char data[RING]; } *ring;
static word written; /* to the ring, of which cldbg is told once a report is whole */
static struct grant grants[GRANTS];
static struct kernel { word handle, era, args[KERNEL_ARGS]; } kernels[256]; /* a hash of each argument that was set in this era, or 0 */
static word last_era, last_revoked_era;
static word known_pages[1024];                /* of code that cldbg has seen in a stack */
static struct { word kernel, until; } quiet[256]; /* cldbg need not be asked before these launches */
static struct { word given, real; } stand_ins[256]; /* see launch */
static _Atomic word stand_in_count;
static _Atomic word watching; /* cldbg watches host memory under a transfer */

static word call(function f, const word *a) { return f(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]); }
#define NEXT(slot, ...) call(next[slot], (word[ARGS]){__VA_ARGS__})
#define LENGTH(array) (sizeof array / sizeof *array)
#define ENTRY(table, key) (&table[((key) * 0x9E3779B97F4A7C15 >> 40) % LENGTH(table)])

/* A program may close descriptors that are not its own, and open others that get their numbers. */
static int link_is_ours(void) {
    struct stat now;
    return !fstat(link_fd, &now) && now.st_dev == link_file.st_dev && now.st_ino == link_file.st_ino;
}

/* If cldbg has gone, the program goes on without it. */
static void transfer(void *data, word size, int out) {
    for (char *p = data, *end = p + size; p < end && !gone;) {
        ssize_t n = out ? send(link_fd, p, end - p, MSG_NOSIGNAL) : recv(link_fd, p, end - p, 0);
        if (n > 0) p += n;
        else gone = n == 0 || errno != EINTR;
    }
}

static void put(const char *data, word size) {
    while (size && !gone) {
        word at = written % RING, room = RING - (written - ring->read), part = size < room ? size : room;
        if (part > RING - at) part = RING - at;
        memcpy(ring->data + at, data, part);
        data += part, size -= part, written += part;
        if (room) continue;
        ring->written = written;
        gone = !link_is_ours() || poll(&(struct pollfd){link_fd, POLLIN}, 1, 1) > 0; /* cldbg says nothing unasked */
    }
}

static void *attach(int segment) {
    void *memory = shmat(segment, NULL, 0);
    return memory == (void *)-1 ? NULL : memory;
}

static word mix(word sum, const void *data, word size) {
    for (word at = 0, bits; at < size; at += sizeof bits) {
        bits = 0;
        if (size - at >= sizeof bits) memcpy(&bits, (char *)data + at, sizeof bits);
        else memcpy(&bits, (char *)data + at, size - at);
        sum = (sum ^ sum >> 32 ^ bits) * 0x9E3779B97F4A7C15;
    }
    return sum;
}

/* Hashes rows of the program's memory. Memory that it has given back hashes to 0. */
static word hash(word start, word width, word rows, word slices, word row_pitch, word slice_pitch) {
    word first = start & -PAGE, end = start + (slices - 1) * slice_pitch + (rows - 1) * row_pitch + width, sum = 1;
    if (msync((void *)first, end - first, MS_ASYNC)) return 0;
    for (word row = 0; row < rows * slices; row++) sum = mix(sum, (char *)start + row / rows * slice_pitch + row % rows * row_pitch, width);
    return sum;
}

static struct frame frame;

static void connect_once(void) {
    if (link_fd >= 0) return;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", folder);
    link_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    fstat(link_fd, &link_file);
    while ((gone = connect(link_fd, (struct sockaddr *)&address, sizeof address) != 0) && errno == EINTR) {}
    word facts[] = {getpid(), (word)frame.scratch, (word)malloc, (word)free, (word)attach, (word)hash};
    word segment = -1;
    transfer(facts, sizeof facts, 1);
    transfer(next, sizeof next, 1);
    transfer(&segment, sizeof segment, 0);
    ring = attach(segment);
    transfer(&ring, sizeof ring, 1);
    gone |= !ring;
}

/* Returns the number of bytes behind an argument that go with a report. calls.go explains the letters. */
static word pointee_size(const struct report *r, int i) {
    int trusted = !r->before && !r->status;
    if (!r->args[i]) return 0;
    switch (control->calls[r->slot].signature[i]) {
    case '2': return 2 * sizeof(word);
    case '3': return 3 * sizeof(word);
    case 'd': return r->args[2] <= 3 ? r->args[2] * sizeof(word) : 0;
    case 'L': return trusted || r->before ? r->args[i - 1] * sizeof(word) : 0;
    case 'B': return trusted ? r->args[i - 1] : 0;
    }
    return 0;
}

/* An era ends when another kernel takes the entry, or when arguments may have changed with no clSetKernelArg. */
static struct kernel *find_kernel(word handle) {
    struct kernel *k = ENTRY(kernels, handle);
    if (k->handle != handle || k->era <= last_revoked_era) *k = (struct kernel){handle, ++last_era};
    return k;
}

/* Hashes a launch's queue, the arguments that have a bit in the mask, and for the last bit its ranges. */
static word digest(const struct report *r, word mask) {
    const struct kernel *k = find_kernel(r->args[1]);
    word sum = mix(mix(0, &k->era, sizeof(word)), r->args, sizeof(word));
    for (int i = 0; i < KERNEL_ARGS && mask >> i; i++) sum = mix(sum, &k->args[i], mask >> i & 1 ? sizeof(word) : 0);
    for (int i = 3; i < 6 && mask >> KERNEL_ARGS; i++) sum = mix(sum + pointee_size(r, i), (void *)r->args[i], pointee_size(r, i));
    return sum;
}

static struct plan copy_of(struct plan plan) {
    word size = plan.count * sizeof *plan.copies;
    return (struct plan){plan.count, memcpy(malloc(size), plan.copies, size)};
}

/* Gives a launch the plan of a grant, if it has one. Each use copies to the bytes that follow the last one's. */
static void use_grant(struct report *r, struct plan *plan) {
    for (struct grant *g = grants; g < grants + GRANTS && r->asks; g++) {
        if (!g->uses || g->kernel != r->args[1] || g->digest != digest(r, g->mask)) continue;
        for (word i = 0; i < g->plan.count; i++) g->plan.copies[i].to += g->plan.copies[i].size;
        *plan = copy_of(g->plan);
        g->uses--, r->grant = g - grants + 1, r->asks = 0;
    }
}

/* Obeys cldbg until it lets the thread go, with the arguments to use and the copies to make around a launch. */
static void converse(struct report *r, struct plan *plan) {
    gone |= !link_is_ours();
    transfer(&(char){0}, 1, 1);
    for (transfer(&frame, sizeof frame, 0); !gone && frame.op != RETURN; transfer(&frame, sizeof frame, 0)) {
        if (frame.op == CALL) {
            frame.target = call((function)frame.target, frame.args);
            transfer(&frame, sizeof frame, 1);
        } else {
            transfer((void *)frame.target, frame.args[0], frame.op == PEEK);
        }
    }
    if (gone) return;
    memcpy(r->args, frame.args, sizeof r->args);
    watching = frame.scratch[0];
    if (frame.scratch[1]) {
        ENTRY(quiet, r->args[1])->kernel = r->args[1];
        ENTRY(quiet, r->args[1])->until = frame.scratch[1];
    }
    if (frame.target && plan) {
        plan->copies = calloc(frame.target, sizeof *plan->copies);
        transfer(plan->copies, frame.target * sizeof *plan->copies, 0);
        plan->count = gone ? 0 : frame.target;
    }
    if (frame.scratch[2] && plan) {
        struct grant *g = &grants[frame.scratch[3]];
        free(g->plan.copies);
        *g = (struct grant){frame.scratch[2], r->args[1], frame.scratch[4], digest(r, frame.scratch[4]), copy_of(*plan)};
    }
}

static void report(struct report *r, int mode, struct plan *plan) {
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    connect_once();
    if (mode & RESETS) memset(quiet, 0, sizeof quiet);
    for (int i = 0; i < GRANTS && mode & REVOKES; i++) grants[i].uses = 0;
    if (mode & REVOKES) last_revoked_era = last_era;
    if (r->slot == SET_ARG && !r->status && r->args[1] < KERNEL_ARGS)
        find_kernel(r->args[0])->args[r->args[1]] = mix(r->args[2], (void *)r->args[3], pointee_size(r, 3)) | 1;
    if (r->slot == LAUNCH && r->before && !gone) use_grant(r, plan);
    for (int i = 0; i < DEPTH && r->stack[i]; i++) { /* cldbg must find new code while the process is still there */
        word page = r->stack[i] / PAGE, *known = ENTRY(known_pages, page);
        r->asks |= *known != page;
        *known = page;
    }
    word sizes[ARGS];
    r->size = 0;
    for (int i = 0; i < ARGS; i++) r->size += sizes[i] = pointee_size(r, i);
    put((char *)r, sizeof *r);
    put((char *)sizes, sizeof sizes);
    for (int i = 0; i < ARGS; i++) put((char *)r->args[i], sizes[i]);
    if (!gone) ring->written = written;
    if (r->asks) converse(r, plan);
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

static void report_event(word slot, word event) {
    report(&(struct report){.slot = slot, .asks = watching || slot == EXIT, .event = event}, 0, NULL);
}

static void at_exit(void) {
    if (link_fd >= 0) report_event(EXIT, 0);
}

static void await_exit(void) { atexit(at_exit); }

/* Queues a copy into cldbg's memory. */
static int enqueue_copy(const struct copy *c, word queue, word n, word wait, word *event) {
    if (c->kind == FROM_BUFFER) return NEXT(READ, queue, c->object, 0, c->offset, c->size, c->to, n, wait, (word)event);
    if (c->kind == FROM_SVM) return NEXT(SVM_COPY, queue, 0, c->to, c->object + c->offset, c->size, n, wait, (word)event);
    int status = 0;
    word origin[3] = {0}, staged = 0, stage = NEXT(CREATE_BUFFER, c->context, 0, c->size, 0, (word)&status);
    if (status) return status;
    if (c->kind == FROM_IMAGE) status = NEXT(IMAGE_TO_BUFFER, queue, c->object, stage, (word)origin, (word)c->extent, 0, n, wait, (word)&staged);
    else status = NEXT(COPY, queue, c->object, stage, c->offset, 0, c->size, n, wait, (word)&staged);
    if (!status) {
        status = NEXT(READ, queue, stage, 0, 0, c->size, c->to, 1, (word)&staged, (word)event);
        NEXT(RELEASE_EVENT, staged);
    }
    NEXT(RELEASE_MEMORY, stage);
    return status;
}

/* Queues the copies of one side of a launch, each after the last, and returns the event of the last one or 0. */
static word enqueue_copies(struct report *r, const struct plan *plan, word after, word n, word wait) {
    word last = 0;
    for (struct copy *c = plan->copies; c < plan->copies + plan->count && !r->copy_status; c++) {
        if (c->after != after) continue;
        word event = 0;
        r->copy_status = (unsigned)enqueue_copy(c, r->args[0], last ? 1 : n, last ? (word)&last : wait, &event);
        if (r->copy_status) break;
        if (last) NEXT(RELEASE_EVENT, last);
        last = event;
    }
    return last;
}

static void keep_stand_in(word given, word real) {
    pthread_mutex_lock(&lock);
    word i = stand_in_count++ % LENGTH(stand_ins), old_given = stand_ins[i].given, old_real = stand_ins[i].real;
    stand_ins[i].given = given, stand_ins[i].real = real;
    pthread_mutex_unlock(&lock);
    if (old_given) NEXT(RELEASE_EVENT, old_given), NEXT(RELEASE_EVENT, old_real);
}

static word real_event(word event) {
    word real = event;
    pthread_mutex_lock(&lock);
    for (word i = 0; i < LENGTH(stand_ins) && event; i++)
        if (stand_ins[i].given == event) real = stand_ins[i].real;
    pthread_mutex_unlock(&lock);
    return real;
}

/* Makes a launch between the copies of its memory. Whatever waits for the launch must wait for these too,
 * so the program gets the last one's event, which answers questions about the launch. */
static word launch(struct report *r, const struct plan *plan) {
    word *a = r->args, *wanted = (word *)a[8], real = 0;
    word copied = enqueue_copies(r, plan, 0, a[6], a[7]);
    int status = NEXT(LAUNCH, a[0], a[1], a[2], a[3], a[4], a[5], copied ? 1 : a[6], copied ? (word)&copied : a[7], (word)&real);
    if (copied) NEXT(RELEASE_EVENT, copied);
    word last = status ? 0 : enqueue_copies(r, plan, 1, 1, (word)&real);
    if (last && wanted) {
        NEXT(RETAIN_EVENT, *wanted = last);
        keep_stand_in(last, real);
    } else if (!status && wanted) {
        *wanted = real;
    } else if (!status) {
        NEXT(RELEASE_EVENT, real);
        if (last) NEXT(RELEASE_EVENT, last);
    }
    NEXT(FLUSH, a[0]);
    return status;
}

static int is_quiet(word kernel, word number) {
    pthread_mutex_lock(&lock);
    int found = ENTRY(quiet, kernel)->kernel == kernel && number < ENTRY(quiet, kernel)->until;
    pthread_mutex_unlock(&lock);
    return found;
}

/* A stack that has been unwound, with where each return address lay. */
struct trace { word base, depth, addresses[DEPTH]; const word *places[DEPTH]; };

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *trace) {
    struct trace *t = trace;
    word address = _Unwind_GetIP(context);
    if (!address || t->depth == DEPTH) return _URC_END_OF_STACK;
    t->addresses[t->depth] = address, t->places[t->depth++] = (const word *)_Unwind_GetCFA(context) - 1;
    return _URC_NO_REASON;
}

/* The first frame is take_stack's own. Where return addresses are kept in other places, no trace ever holds. */
static int still_holds(const struct trace *t, word base) {
    if (t->base != base) return 0;
    for (word i = 1; i < t->depth; i++)
        if (*t->places[i] != t->addresses[i]) return 0;
    return 1;
}

/* Unwinding takes longer than a launch, so a thread first looks whether its stack is one of the last few. */
static __attribute__((noinline)) void take_stack(word *stack) {
    static _Thread_local struct { struct trace traces[32]; word count; } recent;
    word base = (word)__builtin_frame_address(0);
    struct trace *t = recent.traces, *end = t + LENGTH(recent.traces);
    while (t < end && !still_holds(t, base)) t++;
    if (t == end) {
        t = &recent.traces[recent.count++ % LENGTH(recent.traces)];
        *t = (struct trace){.base = base};
        _Unwind_Backtrace(add_frame, t);
    }
    memcpy(stack, t->addresses, sizeof t->addresses);
}

/* Makes one of the program's calls, with its reports. */
static word forward(word slot, const word *given) {
    const char *signature = control->calls[slot].signature;
    int mode = control->calls[slot].mode, own_status = 0, *status = NULL;
    struct report r = {.slot = slot, .call = (word)&r, .thread = (word)pthread_self()};
    word *event = NULL;
    for (int i = 0; signature[i]; i++) {
        r.args[i] = strchr("ubx", signature[i]) ? (unsigned)given[i] : given[i];
        if (signature[i] == 'E') event = (word *)given[i];
        if (signature[i] == 'S') r.args[i] = (word)(status = given[i] ? (int *)given[i] : &own_status);
    }
    if (mode & WITH_STACK) take_stack(r.stack);
    if (slot == LAUNCH) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, await_exit); /* as late as possible, so that it runs before the driver's own handlers */
        r.number = ++control->launches;
        if (is_quiet(r.args[1], r.number)) mode &= ~ASK_BEFORE;
    }
    struct plan plan = {0};
    if (mode & ASK_BEFORE || (mode & WATCH_BEFORE && watching)) {
        r.before = r.asks = 1;
        report(&r, mode, &plan);
    }
    r.result = plan.count ? launch(&r, &plan) : call(next[slot], r.args);
    free(plan.copies);
    r.status = status ? (unsigned)*status : strchr(signature, 'R') ? 0 : (unsigned)r.result;
    r.event = event && !r.status ? *event : 0;
    const char *blocking = strchr(signature, 'b');
    int may_be_watched = blocking && !r.args[blocking - signature];
    r.before = 0;
    r.asks = r.status || may_be_watched || mode & ASK_AFTER || (mode & WATCH_AFTER && watching);
    report(&r, mode, NULL);
    return r.result;
}

#define HOOK(tens, ones) static word hook_##tens##ones(PARAMETERS) { return forward(tens * 10 + ones, (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n}); }
#define HOOK_NAME(tens, ones) hook_##tens##ones,
#define TEN(X, t) X(t, 0) X(t, 1) X(t, 2) X(t, 3) X(t, 4) X(t, 5) X(t, 6) X(t, 7) X(t, 8) X(t, 9)
#define ALL(X) TEN(X, 0) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6) TEN(X, 7) \
    TEN(X, 8) TEN(X, 9) TEN(X, 10) TEN(X, 11) TEN(X, 12) TEN(X, 13) TEN(X, 14) TEN(X, 15)
ALL(HOOK)
static const function hooks[SLOTS] = {ALL(HOOK_NAME)};

static int task(word queue, word kernel, unsigned n, word wait, word event) {
    word one = 1;
    return forward(LAUNCH, (word[ARGS]){queue, kernel, 1, 0, (word)&one, (word)&one, n, wait, event});
}

static int release_context(word context) {
    for (word i = 0; stand_in_count && i < LENGTH(stand_ins); i++) keep_stand_in(0, 0); /* they would keep it alive */
    return forward(RELEASE_CONTEXT, (word[ARGS]){context});
}

static int program_info(word program, unsigned name, word size, word value, word needed) {
    word args[ARGS] = {program, name, size, value, needed};
    return name == 0x1166 && value ? forward(PROGRAM_INFO, args) : call(next[PROGRAM_INFO], args); /* CL_PROGRAM_BINARIES */
}

/* The host also learns that a command is complete from its event's status, its profile or a callback. */
static int event_info(word event, unsigned name, word size, int *value, word needed) {
    int status = NEXT(EVENT_INFO, name == 0x11D1 ? real_event(event) : event, name, size, (word)value, needed); /* CL_EVENT_COMMAND_TYPE */
    if (!status && name == 0x11D3 && value && *value <= 0) report_event(COMPLETE, event); /* CL_EVENT_COMMAND_EXECUTION_STATUS */
    return status;
}

static int profile(word event, unsigned name, word size, word value, word needed) {
    int status = NEXT(PROFILE, real_event(event), name, size, value, needed);
    if (!status) report_event(COMPLETE, event);
    return status;
}

struct callback { void (*function)(word, int, word); word data; };

static void call_back(word event, int status, struct callback *kept) {
    struct callback c = *kept;
    free(kept);
    if (status <= 0) report_event(COMPLETE, event);
    c.function(event, status, c.data);
}

static int set_callback(word event, int when, void (*function)(word, int, word), word data) {
    struct callback *c = function ? malloc(sizeof *c) : NULL;
    if (!c) return NEXT(SET_CALLBACK, event, when, (word)function, data);
    *c = (struct callback){function, data};
    int status = NEXT(SET_CALLBACK, event, when, (word)call_back, (word)c);
    if (status) free(c);
    return status;
}

/* A child of fork needs a socket of its own. */
static void start_anew(void) {
    if (link_is_ours()) close(link_fd);
    link_fd = -1, written = watching = 0;
    memset(grants, 0, sizeof grants);
    memset(known_pages, 0, sizeof known_pages);
    memset(quiet, 0, sizeof quiet);
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

int clGetLayerInfo(unsigned name, size_t size, unsigned *value, size_t *needed) {
    if (name != 0x4240 || (value && size < sizeof *value)) return -30; /* CL_LAYER_API_VERSION, CL_INVALID_VALUE */
    if (value) *value = 100;
    if (needed) *needed = sizeof *value;
    return 0;
}

int clInitLayer(unsigned n, const function *target, unsigned *n_out, const function **dispatch) {
    const char *given = getenv("CLDBG_CAPTURE");
    if (!given || control) return -30;
    snprintf(folder, sizeof folder, "%s", given);
    char path[sizeof folder + 8];
    snprintf(path, sizeof path, "%s/control", folder);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (control == MAP_FAILED) return -30;
    control->loads++;
    pthread_atfork(NULL, NULL, start_anew);

    void *special[SLOTS] = {
        [TASK] = task, [RELEASE_CONTEXT] = release_context, [PROGRAM_INFO] = program_info,
        [EVENT_INFO] = event_info, [PROFILE] = profile, [SET_CALLBACK] = set_callback,
    };
    *n_out = n < COMPLETE ? n : COMPLETE;
    for (unsigned i = 0; i < *n_out; i++) {
        next[i] = target[i];
        ours[i] = !target[i] ? NULL : special[i] ? (function)special[i] : control->calls[i].signature[0] ? hooks[i] : target[i];
    }
    *dispatch = ours;
    return 0;
}
