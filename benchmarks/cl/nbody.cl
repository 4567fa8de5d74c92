// The acceleration of each body, whose mass is its position's w.
kernel void nbody(global float4* out, global const float4* bodies, int n)
{
    int i = get_global_id(0);
    float4 here = bodies[i], pull = 0.0f;
    for (int j = 0; j < n; j++) {
        float4 there = bodies[j], d = there - here;
        float nearness = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
        pull += d * (there.w * nearness * nearness * nearness);
    }
    out[i] = pull;
}
