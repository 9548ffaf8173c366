/* An OpenCL loader layer that lends the program's threads to cldbg.
 *
 * It decides nothing. At a build, or a launch that passes the filter, it connects to cldbg and
 * makes the calls that it is told to; remote.go is the other side. Only what would be too slow
 * over a socket is here: the filter, and remembering kernel arguments, which OpenCL cannot report.
 *
 * It needs no OpenCL header: every argument of the functions it touches fits in a word. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef uintptr_t word;
typedef word (*function)(word, word, word, word, word, word, word, word, word, word);
_Static_assert(sizeof(word) == 8, "capture needs a 64-bit program");

enum { /* places in the dispatch table */
    BUILD = 30, CREATE_KERNEL = 34, CREATE_KERNELS = 35, SET_ARG = 38, KERNEL_INFO = 39, LAUNCH = 59, TASK = 60,
    CREATE_USER_EVENT = 84, SET_USER_EVENT = 85, COMPILE = 98, LINK = 99, SET_SVM_ARG = 134, CLONE = 137, SLOTS = 256,
    RESUME = SLOTS /* not a call of the program's: a thread that cldbg asked for */
};
enum { CALL, PEEK, POKE, RETURN };
enum { UNSET, BYTES, NO_BYTES, SVM };

struct frame { word op, target, args[10], scratch[32]; };
struct arg { word kind, size; void *bytes; };
struct kernel { word handle, count; struct arg *args; int selected; struct kernel *older; };

/* Shared by cldbg and all the program's processes. */
static struct control { _Atomic word loads, launches; word first, last; char kernel[1024]; } *control;
static struct sockaddr_un address = {.sun_family = AF_UNIX};
static function next[SLOTS], ours[SLOTS];
static _Atomic word open_events; /* user events that the program has yet to complete */
enum { BUCKET_BITS = 14 };
static struct kernel *_Atomic kernels[1 << BUCKET_BITS];

static word call(function f, const word *a) { return f(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]); }
#define NEXT(slot, ...) call(next[slot], (word[10]){__VA_ARGS__})

/* Records are never removed, and OpenCL lets one thread at a time change a kernel, so no lock is needed. */
static struct kernel *find_kernel(word handle) {
    struct kernel *_Atomic *bucket = &kernels[handle * 0x9E3779B97F4A7C15 >> (64 - BUCKET_BITS)], *k = *bucket;
    while (k && k->handle != handle) k = k->older;
    if (k) return k;
    k = calloc(1, sizeof *k);
    k->handle = handle, k->selected = !control->kernel[0];
    while (!atomic_compare_exchange_weak(bucket, &k->older, k)) {}
    return k;
}

/* A new kernel may have the address of a released one. */
static word reset_kernel(word handle) {
    if (!handle) return 0;
    struct kernel *k = find_kernel(handle);
    while (k->count > 0) free(k->args[--k->count].bytes);
    char name[sizeof control->kernel] = "";
    if (control->kernel[0]) NEXT(KERNEL_INFO, handle, 0x1190, sizeof name, (word)name); /* CL_KERNEL_FUNCTION_NAME */
    k->selected = strcmp(name, control->kernel) == 0;
    return handle;
}

static void remember(word handle, word index, word kind, word size, const void *bytes) {
    struct kernel *k = find_kernel(handle);
    if (!k->selected) return;
    if (index >= k->count) k->args = realloc(k->args, (index + 1) * sizeof *k->args);
    while (index >= k->count) k->args[k->count++] = (struct arg){UNSET, 0, NULL};
    struct arg *a = &k->args[index];
    if (kind == BYTES && (a->kind != BYTES || a->size != size)) a->bytes = realloc(a->bytes, size);
    if (kind == BYTES) memcpy(a->bytes, bytes, size);
    a->kind = kind, a->size = size;
}

static int transfer(int fd, void *data, word size, int out) {
    for (char *p = data, *end = p + size; p < end;) {
        ssize_t n = out ? send(fd, p, end - p, MSG_NOSIGNAL) : recv(fd, p, end - p, 0);
        if (n > 0) p += n;
        else if (n == 0 || errno != EINTR) return 0;
    }
    return 1;
}

static word spawn(void);

/* Obeys cldbg until it gives the result of the program's call. If cldbg has gone, the call goes on as it was,
 * unless cldbg left a launch waiting: that would hang the program. */
static word converse(word slot, word number, const word *args) {
    struct frame f = {slot, number, {0}, {0}};
    word facts[] = {(word)f.scratch, (word)next, (word)malloc, (word)free, (word)spawn, (word)find_kernel, getpid(), open_events};
    memcpy(f.args, args, sizeof f.args);
    memcpy(f.scratch, facts, sizeof facts);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), ok, begun = slot == RESUME;
    while (!(ok = connect(fd, (struct sockaddr *)&address, sizeof address) == 0) && errno == EINTR) {}
    ok = ok && transfer(fd, &f, sizeof f, 1);
    for (; ok && (ok = transfer(fd, &f, sizeof f, 0)) && f.op != RETURN; begun = 1) {
        if (f.op == CALL) {
            f.target = call((function)f.target, f.args);
            ok = transfer(fd, &f, sizeof f, 1);
        } else {
            ok = transfer(fd, (void *)f.target, f.args[0], f.op == PEEK);
        }
    }
    close(fd);
    if (!ok && begun) {
        fputs("cldbg ended in the middle of this program's OpenCL call\n", stderr);
        _exit(EXIT_FAILURE);
    }
    return ok ? f.target : call(next[slot], args);
}

static void *resume(void *unused) { return (void *)converse(RESUME, 0, (word[10]){0}); }

static word spawn(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, resume, NULL) || pthread_detach(thread);
}

static int launch(word queue, word kernel, unsigned dims, word offset, word global, word local, unsigned n, word wait, word event) {
    word args[10] = {queue, kernel, dims, offset, global, local, n, wait, event}, number = ++control->launches;
    int chosen = number >= control->first && number <= control->last && find_kernel(kernel)->selected;
    return chosen ? converse(LAUNCH, number, args) : call(next[LAUNCH], args);
}

static int task(word queue, word kernel, unsigned n, word wait, word event) {
    word one = 1;
    return launch(queue, kernel, 1, 0, (word)&one, (word)&one, n, wait, event);
}

static int build(word program, unsigned n, word devices, word options, word notify, word data) {
    return converse(BUILD, 0, (word[10]){program, n, devices, options, notify, data});
}

static int compile(word program, unsigned n, word devices, word options, unsigned m, word headers, word names, word notify, word data) {
    return converse(COMPILE, 0, (word[10]){program, n, devices, options, m, headers, names, notify, data});
}

static word link_programs(word context, unsigned n, word devices, word options, unsigned m, word parts, word notify, word data, word status) {
    return converse(LINK, 0, (word[10]){context, n, devices, options, m, parts, notify, data, status});
}

static word create_kernel(word program, word name, word status) { return reset_kernel(NEXT(CREATE_KERNEL, program, name, status)); }

static int create_kernels(word program, unsigned room, word *made, unsigned *count) {
    unsigned n = 0;
    if (!count) count = &n;
    int status = NEXT(CREATE_KERNELS, program, room, (word)made, (word)count);
    for (unsigned i = 0; status == 0 && made && i < *count; i++) reset_kernel(made[i]);
    return status;
}

static word clone_kernel(word kernel, word status) {
    word clone = reset_kernel(NEXT(CLONE, kernel, status));
    struct kernel *k = find_kernel(kernel);
    for (word i = 0; clone && i < k->count; i++) remember(clone, i, k->args[i].kind, k->args[i].size, k->args[i].bytes);
    return clone;
}

static int set_arg(word kernel, unsigned index, word size, void *bytes) {
    int status = NEXT(SET_ARG, kernel, index, size, (word)bytes);
    if (status == 0) remember(kernel, index, bytes ? BYTES : NO_BYTES, size, bytes);
    return status;
}

static int set_svm_arg(word kernel, unsigned index, word pointer) {
    int status = NEXT(SET_SVM_ARG, kernel, index, pointer);
    if (status == 0) remember(kernel, index, pointer ? SVM : NO_BYTES, 0, NULL);
    return status;
}

static word create_user_event(word context, word status) {
    word event = NEXT(CREATE_USER_EVENT, context, status);
    open_events += event != 0;
    return event;
}

static int set_user_event(word event, int state) {
    int status = NEXT(SET_USER_EVENT, event, state);
    open_events -= status == 0;
    return status;
}

int clGetLayerInfo(unsigned name, size_t size, unsigned *value, size_t *needed) {
    if (name != 0x4240 || (value && size < sizeof *value)) return -30; /* CL_LAYER_API_VERSION, CL_INVALID_VALUE */
    if (value) *value = 100;
    if (needed) *needed = sizeof *value;
    return 0;
}

int clInitLayer(unsigned n, const function *target, unsigned *n_out, const function **dispatch) {
    const char *folder = getenv("CLDBG_CAPTURE");
    char path[sizeof address.sun_path];
    if (!folder || control) return -30;
    snprintf(address.sun_path, sizeof path, "%s/socket", folder);
    snprintf(path, sizeof path, "%s/control", folder);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (control == MAP_FAILED) return -30;
    control->loads++;

    void *hooks[SLOTS] = {
        [BUILD] = build, [COMPILE] = compile, [LINK] = link_programs, [LAUNCH] = launch, [TASK] = task,
        [CREATE_KERNEL] = create_kernel, [CREATE_KERNELS] = create_kernels, [CLONE] = clone_kernel,
        [SET_ARG] = set_arg, [SET_SVM_ARG] = set_svm_arg,
        [CREATE_USER_EVENT] = create_user_event, [SET_USER_EVENT] = set_user_event,
    };
    *n_out = n < SLOTS ? n : SLOTS;
    for (unsigned i = 0; i < *n_out; i++) {
        next[i] = target[i];
        ours[i] = hooks[i] ? (function)hooks[i] : target[i];
    }
    *dispatch = ours;
    return 0;
}
