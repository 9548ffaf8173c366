// Pulls particles towards a point. One of them is already there, so its
// direction is 0/0, and a NaN reaches memory. Try `across distance`.

typedef struct {
    float2 position, velocity;
} Particle;

typedef struct {
    float2 centre;
    float strength, step;
} Field;

// cldbg: --global 256 --local 32
// cldbg: --arg 'particles[256]={.position = (float2)(i % 16, i / 16)}'
// cldbg: --arg 'field={.centre = (float2)(5, 9), .strength = 2, .step = 0.1f}'
__kernel void attract(__global Particle *particles, Field field)
{
    __global Particle *p = &particles[get_global_id(0)];

    float2 towards = field.centre - p->position;
    float distance = length(towards);
    float2 direction = towards / distance;

    p->velocity += direction * field.strength * field.step;
    p->position += p->velocity * field.step;
}
