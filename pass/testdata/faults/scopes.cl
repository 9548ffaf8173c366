// Fences, orders and scopes of OpenCL C 3.0. Each buffer named good is the correct twin of the bug beside it.
// cldbg: --options -cl-std=CL3.0

// cldbg: --global 8 --local 8 --arg a[8] --arg good[8] --arg out[8]
__kernel void image_fence_on_a_buffer(__global int *a, __global int *good, __global int *out)
{
    int i = get_local_id(0);
    good[i] = i;
    work_group_barrier(CLK_IMAGE_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    a[i] = i;
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    out[i] = a[7 - i] + good[7 - i]; // want data-race: a\[.*no barrier on global memory
}

#ifdef __opencl_c_read_write_images
// cldbg: --global 4 --local 4 --arg a[4,1] --arg good[4,1] --arg out[4]
__kernel void global_fence_on_an_image(__read_write image2d_t a, __read_write image2d_t good, __global float4 *out)
{
    int i = get_local_id(0);
    write_imagef(good, (int2)(i, 0), i);
    work_group_barrier(CLK_IMAGE_MEM_FENCE);
    write_imagef(a, (int2)(i, 0), i);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = read_imagef(a, (int2)(3 - i, 0)); // want data-race: of a .*no barrier on image memory
    out[i] += read_imagef(good, (int2)(3 - i, 0));
}
#endif

#ifdef __opencl_c_atomic_scope_device
// cldbg: --global 16 --local 4 --arg a[1] --arg b[4] --arg c[1] --arg d[1] --arg good[7] --arg out[16]
__kernel void atomic_scopes(__global atomic_int *a, __global atomic_int *b, __global atomic_int *c, __global atomic_int *d,
                            __global atomic_int *good, __global int *out)
{
    int i = get_global_id(0), group = get_group_id(0);
    atomic_fetch_add_explicit(a, 1, memory_order_relaxed, memory_scope_work_group); // want data-race: a\[0\].*memory_scope_work_group
    atomic_fetch_add_explicit(good + group, 1, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_add_explicit(good + 4, 1, memory_order_relaxed, memory_scope_device);
    atomic_fetch_add_explicit(b + group, 1, memory_order_relaxed, memory_scope_work_item); // want data-race: b\[.*memory_scope_work_item
    if (i == 0) {
        atomic_init(c, 0); // want data-race: c\[0\]
        out[i] = atomic_load_explicit(d, memory_order_relaxed, memory_scope_work_group); // want data-race: d\[0\].*memory_scope_work_group
        out[i] += *(__global int *)(good + 5);
    } else if (group > 0) {
        atomic_fetch_add_explicit(c, 1, memory_order_relaxed, memory_scope_device);
        atomic_store_explicit(d, 1, memory_order_relaxed, memory_scope_device);
        out[i] = atomic_load_explicit(good + 5, memory_order_relaxed, memory_scope_device);
    }
}

#ifdef __opencl_c_atomic_order_acq_rel
// Whoever takes the last ticket reads what the others left.
// cldbg: --global 4 --local 1 --arg tickets[1] --arg good[4] --arg a[4] --arg b[4] --arg c[4] --arg out[1]
__kernel void fence_scopes(__global atomic_int *tickets, __global int *good, __global int *a, __global int *b, __global int *c, __global int *out)
{
    int i = get_global_id(0);
    good[i] = i;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    a[i] = i;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
    b[i] = i;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
    c[i] = i;
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (atomic_fetch_add_explicit(tickets, 1, memory_order_acquire, memory_scope_device) != 3)
        return;
    for (int k = 0; k < 4; k++) {
        *out += good[k];
        *out += a[k]; // want data-race: a\[
        *out += b[k]; // want data-race: b\[
        *out += c[k]; // want data-race: c\[
    }
}
#endif
#endif

#if defined(__opencl_c_subgroups) && defined(__opencl_c_atomic_scope_device)
// cldbg: --global 128 --local 128 --arg a[256] --arg good[256] --arg good2[128] --arg out[128]
__kernel void sub_groups(__global int *a, __global int *good, __global atomic_int *good2, __global int *out)
{
    int i = get_global_id(0), first = get_sub_group_id() * get_max_sub_group_size();
    int own = first + get_sub_group_local_id(), next = first + (get_sub_group_local_id() + 1) % get_sub_group_size();
    good[own] = i;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    a[own] = i;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = good[next] + a[next]; // want data-race: a\[
    atomic_fetch_add_explicit(good2 + get_sub_group_id(), 1, memory_order_relaxed, memory_scope_sub_group);
}

// cldbg: --global 256 --local 128 --arg a[1]
__kernel void sub_group_scope(__global atomic_int *a)
{
    atomic_fetch_add_explicit(a, 1, memory_order_relaxed, memory_scope_sub_group); // want data-race: memory_scope_sub_group
}
#endif
