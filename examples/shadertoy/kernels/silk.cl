// Overlapping folds of silk: straight stripes, on a plane that a few sine waves have bent.
// The lightest of the three kernels, and the one to start from.

kernel void compute(write_only image2d_t picture, float time)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = (float2)(get_global_size(0), get_global_size(1));

    // The origin is at the centre, and y runs from -1 at the bottom to 1 at the top.
    float2 p = (2.0f * convert_float2(pixel) + 1.0f - size) / size.y;

    // Each wave is shorter and weaker than the last, and bends what the last one made.
    for (int k = 1; k <= 3; k++) {
        p.x += 0.6f / k * sin(1.4f * k * p.y + 0.3f * time + 0.9f * k);
        p.y += 0.5f / k * sin(1.2f * k * p.x - 0.2f * time + 2.3f * k);
    }

    // A fold has a dye of its own. It is brightest at its edge, and slides into the shadow of the next.
    float stripes = 5.0f * (p.y - 0.4f * p.x);
    float fold = floor(stripes);
    float lit = 1.0f - (stripes - fold);
    float3 dye = (float3)(0.52f, 0.42f, 0.46f)
               + (float3)(0.48f, 0.34f, 0.20f) * cos(0.36f * fold + (float3)(0.0f, -1.5f, 2.9f));
    float sheen = pown(lit, 6) * (0.2f + 0.2f * sin(3.0f * p.x + fold));
    float3 light = (dye * dye * lit + sheen) * smoothstep(0.0f, 0.06f, 1.0f - lit);

    // The square root is close to the curve that screens expect.
    write_imagef(picture, pixel, (float4)(sqrt(light + 0.004f), 1.0f));
}
