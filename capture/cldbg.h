/* cldbg.h: assert, assert_r, assert_r0 and PRINT for OpenCL C kernels that run without cldbg.
 *
 *   assert(c)      reports a failure and goes on
 *   assert_r(c)    reports it and returns
 *   assert_r0(c)   reports it and returns 0
 *   PRINT(...)     is printf where the device has one
 *
 * Under NDEBUG they all vanish. Under cldbg, its own take their place.
 *
 * To hand a failure to the host, define CLDBG_FAILURE, before this header, as the name of a
 * `global uint *` that is in scope at each assert. The host passes CLDBG_FAILURE_WORDS zeros, and reads:
 *
 *   [0]  how many asserts failed
 *   [1]  the first failing work-item, with all bits inverted
 *   [2]  the last failing work-item
 *   [3]  the line of the assert that was the first to fail in time
 *
 * Work-items are numbered by global id less the offset, x fastest. Define CLDBG_QUIET to print nothing.
 */
#ifndef CLDBG_H
#define CLDBG_H

#define CLDBG_FAILURE_WORDS 4

/* No macro here is variadic, since OpenCL C before 3.0 forbids that. */

#if defined(NDEBUG)

#define assert(c) ((void)0)
#define assert_r(c) ((void)0)
#define assert_r0(c) ((void)0)
#define PRINT (void)sizeof

#elif !defined(__CLDBG__)

#if __OPENCL_C_VERSION__ >= 120 || defined(cl_amd_printf) || defined(cl_intel_printf)
#define PRINT printf
#else
#define PRINT (void)sizeof
#endif

#ifdef CLDBG_QUIET
#define CLDBG_SAY_(text) ((void)0)
#else
#define CLDBG_SAY_(text) \
    PRINT("line %d: group: [%u,%u,%u], work-item: [%u,%u,%u] Assertion `%s` failed.\n", __LINE__, \
          (uint)get_group_id(0), (uint)get_group_id(1), (uint)get_group_id(2), \
          (uint)get_local_id(0), (uint)get_local_id(1), (uint)get_local_id(2), text)
#endif

#ifdef CLDBG_FAILURE
#define CLDBG_ID_(d) (get_global_id(d) - get_global_offset(d))
#define CLDBG_ITEM_ ((uint)(CLDBG_ID_(0) + get_global_size(0) * (CLDBG_ID_(1) + get_global_size(1) * CLDBG_ID_(2))))
#define CLDBG_NOTE_() \
    (atomic_inc((CLDBG_FAILURE) + 0), atomic_max((CLDBG_FAILURE) + 1, ~CLDBG_ITEM_), \
     atomic_max((CLDBG_FAILURE) + 2, CLDBG_ITEM_), atomic_cmpxchg((CLDBG_FAILURE) + 3, 0u, (uint)__LINE__))
#else
#define CLDBG_NOTE_() ((void)0)
#endif

#define CLDBG_FAIL_(text) ((void)CLDBG_NOTE_(), (void)CLDBG_SAY_(text))
#define assert(c) ((c) ? (void)0 : CLDBG_FAIL_(#c))
#define assert_r(c) do { if (!(c)) { CLDBG_FAIL_(#c); return; } } while (0)
#define assert_r0(c) do { if (!(c)) { CLDBG_FAIL_(#c); return 0; } } while (0)

#endif
#endif
