// Ink in water. Each frame carries the last one a little way along a swirling current, and lets more ink in.
// Hold the mouse button down to pour ink and stir it. Until then, three droppers wander by themselves.

constant sampler_t SMOOTH = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// A sum of waves, each turned and shorter than the last. The water flows along its contours, so none piles up.
float2 current(float2 p, float time)
{
    float2 flow = 0.0f, across = (float2)(2.1f, 0.9f);
    float strength = 0.16f;
    for (int k = 0; k < 7; k++) {
        float2 along = (float2)(-across.y, across.x);
        float a = dot(p, across) + (0.25f + 0.07f * k) * time + 1.7f * k;
        float b = dot(p, along) - (0.19f + 0.05f * k) * time + 2.9f * k;
        flow += strength * normalize(along) * cos(a) * sin(b) - strength * normalize(across) * sin(a) * cos(b);
        across = 1.55f * (0.8f * across + 0.6f * along);
        strength *= 0.72f;
    }
    return flow;
}

// Catmull and Rom's cubic keeps thin threads of ink sharp, where a linear filter would blur them away.
float3 sharp_sample(read_only image2d_t image, float2 at)
{
    float2 middle = floor(at - 0.5f) + 0.5f, t = at - middle;
    float2 before = t * (t * (1.0f - 0.5f * t) - 0.5f), after = 0.5f * t * t * (t - 1.0f);
    float2 inner = 1.0f - before - after;
    float2 centre = middle + t * (0.5f + t * (2.0f - 1.5f * t)) / inner;
    float3 sum = read_imagef(image, SMOOTH, centre).xyz * inner.x * inner.y
               + read_imagef(image, SMOOTH, (float2)(middle.x - 1.0f, centre.y)).xyz * before.x * inner.y
               + read_imagef(image, SMOOTH, (float2)(middle.x + 2.0f, centre.y)).xyz * after.x * inner.y
               + read_imagef(image, SMOOTH, (float2)(centre.x, middle.y - 1.0f)).xyz * before.y * inner.x
               + read_imagef(image, SMOOTH, (float2)(centre.x, middle.y + 2.0f)).xyz * after.y * inner.x;
    return sum / (inner.x + inner.y - inner.x * inner.y);
}

// How much of each primary an ink lets through, for an angle round the colour wheel.
float3 ink(float hue)
{
    return (float3)(0.50f, 0.48f, 0.62f) + (float3)(0.48f, 0.34f, 0.34f) * cos(hue + (float3)(0.0f, -1.9f, 3.0f));
}

float drop(float2 offset, float radius)
{
    return 1.0f - smoothstep(0.1f * radius, radius, length(offset));
}

kernel void compute(write_only image2d_t picture, float time, float4 mouse, int frame, read_only image2d_t previous)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    float2 at = convert_float2(pixel) + 0.5f;
    float2 p = (2.0f * at - size) / size.y, pointer = p - (2.0f * mouse.xy - size) / size.y;
    bool pouring = mouse.z > 0.0f;

    // The water keeps its own time, so that it moves alike at any frame rate.
    float age = frame / 25.0f;
    float2 flow = current(p, age);
    if (pouring)
        flow += 5.0f * (float2)(-pointer.y, pointer.x) * exp(-14.0f * dot(pointer, pointer));

    // Clear water comes in at the edges, and old ink slowly fades.
    float3 water = (float3)(0.97f, 0.96f, 0.92f);
    float2 from = at - 0.04f * size.y * flow;
    bool inside = frame > 0 && all(from > 0.0f) && all(from < size);
    float3 colour = inside ? mix(clamp(sharp_sample(previous, from), 0.0f, water), water, 0.002f) : water;

    // Ink takes light away, so thin veils of it are pale, and two colours mix to a darker one.
    for (int k = 0; k < 3; k++) {
        float2 dropper = (float2)(k - 1 + 0.5f * sin(0.9f * age + 2.0f * k), 0.55f * sin(0.7f * age + 2.4f * k));
        colour *= mix(1.0f, ink(2.1f * k + 0.1f * age), 0.2f * drop(p - dropper, 0.2f));
    }
    if (pouring)
        colour *= mix(1.0f, ink(time), 0.4f * drop(pointer, 0.14f));

    write_imagef(picture, pixel, (float4)(colour, 1.0f));
}
