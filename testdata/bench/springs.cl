#define LINKS 8

typedef struct { float4 position, velocity; } Particle;

float4 pull(float4 from, float4 to, float rest)
{
    float4 apart = to - from;
    float distance = length(apart) + 1e-6f;
    return apart * ((distance - rest) / distance);
}

// One step of particles that springs tie to those in a list of links. A negative link ends the list.
__kernel void springs(__global const Particle *now, __global const int *links, __global Particle *next, float dt, int n)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    Particle p = now[i];
    float4 force = (float4)(0.0f, -9.81f, 0.0f, 0.0f);
    for (int k = 0; k < LINKS; k++) {
        int link = links[k * n + i];
        if (link < 0)
            break;
        force += pull(p.position, now[link % n].position, 1.0f);
    }
    p.velocity += force * dt;
    p.position += p.velocity * dt;
    if (p.position.y < 0.0f) {
        p.position.y = 0.0f;
        p.velocity.y *= -0.5f;
    }
    next[i] = p;
}
