// A path tracer: diffuse and mirror spheres under a sky.
//
// cldbg: --global 96,64 --local 8,8 --arg width=96 --arg height=64 --arg samples=2 --arg 'out[6144]'

#define BOUNCES 3
#define SPHERES 4
#define FAR 1e20f

typedef struct {
    float3 origin;
    float3 direction;
} ray;

typedef struct {
    float3 centre;
    float3 colour;
    float radius;
    int mirror;
} sphere;

constant sphere scene[SPHERES] = {
    {(float3)(0.0f, -100.5f, -1.5f), (float3)(0.7f, 0.7f, 0.2f), 100.0f, 0},
    {(float3)(0.0f, 0.0f, -1.5f), (float3)(0.2f, 0.3f, 0.8f), 0.5f, 0},
    {(float3)(-1.05f, 0.0f, -1.5f), (float3)(0.9f, 0.9f, 0.9f), 0.5f, 1},
    {(float3)(1.05f, 0.0f, -1.5f), (float3)(0.8f, 0.3f, 0.2f), 0.5f, 0},
};

float random(uint *seed)
{
    *seed = *seed * 747796405u + 2891336453u;
    uint word = (*seed >> 16) ^ *seed;
    return (word & 0xffffffu) / 16777216.0f;
}

float3 random_direction(uint *seed)
{
    float z = 2.0f * random(seed) - 1.0f;
    float angle = 2.0f * M_PI_F * random(seed);
    float ring = sqrt(1.0f - z * z);
    return (float3)(ring * cos(angle), ring * sin(angle), z);
}

// Returns how far along the ray the sphere is.
float intersect(ray r, constant sphere *s)
{
    float3 offset = r.origin - s->centre;
    float b = dot(offset, r.direction);
    float c = dot(offset, offset) - s->radius * s->radius;
    float discriminant = b * b - c;
    if (discriminant < 0.0f)
        return FAR;
    float t = -b - sqrt(discriminant);
    return t > 1e-3f ? t : FAR;
}

float3 sky(float3 direction)
{
    float up = 0.5f * (direction.y + 1.0f);
    return mix((float3)(1.0f), (float3)(0.5f, 0.7f, 1.0f), up);
}

float3 trace(ray r, uint *seed)
{
    float3 filter = (float3)(1.0f);
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        float nearest = FAR;
        int hit = -1;
        for (int i = 0; i < SPHERES; i++) {
            float t = intersect(r, &scene[i]);
            if (t < nearest) {
                nearest = t;
                hit = i;
            }
        }
        if (hit < 0)
            return filter * sky(r.direction);

        r.origin += nearest * r.direction;
        float3 normal = (r.origin - scene[hit].centre) / scene[hit].radius;
        if (scene[hit].mirror)
            r.direction -= 2.0f * dot(r.direction, normal) * normal;
        else
            r.direction = normalize(normal + 0.999f * random_direction(seed));
        filter *= scene[hit].colour;
    }
    return (float3)(0.0f);
}

kernel void tracer(global float4 *out, int width, int height, int samples)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    uint seed = (uint)(y * width + x) * 9781u + 1u;
#ifdef FIXED
    float aspect = (float)width / height;
#else
    float aspect = width / height; // the bug
#endif

    float3 sum = (float3)(0.0f);
    for (int sample = 0; sample < samples; sample++) {
        float u = (2.0f * (x + random(&seed)) / width - 1.0f) * aspect;
        float v = 1.0f - 2.0f * (y + random(&seed)) / height;
        ray r = {(float3)(0.0f), normalize((float3)(u, v, -1.2f))};
        sum += trace(r, &seed);
    }
    out[y * width + x] = (float4)(sqrt(sum / samples), 1.0f);
}
