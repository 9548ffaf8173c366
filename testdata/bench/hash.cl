#define KEY_WORDS 16

static inline uint mix_word(uint h, uint word)
{
    word = rotate(word * 0xcc9e2d51u, 15u) * 0x1b873593u;
    return rotate(h ^ word, 13u) * 5u + 0xe6546b64u;
}

// The 32-bit MurmurHash3 of each 64-byte key.
__kernel void hash(__global const uint *keys, __global uint *digests, uint seed)
{
    size_t id = get_global_id(0);
    __global const uint *key = keys + id * KEY_WORDS;
    uint h = seed;
    for (int i = 0; i < KEY_WORDS; i++)
        h = mix_word(h, key[i]);
    h ^= KEY_WORDS * 4;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    digests[id] = h ^ h >> 16;
}
