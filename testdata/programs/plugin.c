/* A library for family.c to load. Its static function has no name once it is stripped. */
static __attribute__((noinline)) unsigned hidden(unsigned state, long count)
{
    for (long i = 0; i < count; i++)
        state = state * 69069 + (state >> 7);
    return state;
}

unsigned plugin_work(unsigned state, long count)
{
    for (long i = 0; i < count; i++) /* @plugin_loop */
        state = state * 31 + (state >> 5);
    return hidden(state, count) + 1;
}
