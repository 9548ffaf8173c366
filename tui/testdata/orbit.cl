// cldbg: --global 1024 --local 16 --arg out[1024] --arg n=1000100
kernel void orbit(global float2 *out, int n)
{
    float2 at = (float2)(get_global_id(0), 0);
    for (int i = 0; i < n; i++) {
        at.x -= 0.01f * at.y;
        at.y += 0.01f * at.x;
    }
    out[get_global_id(0)] = at;
}
