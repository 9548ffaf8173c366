kernel void scattered(void)
{
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    assert((row * get_global_size(0) + get_global_id(0)) % 397 != 5);
}
