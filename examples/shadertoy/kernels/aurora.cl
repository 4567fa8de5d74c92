// Northern lights over mountains and a lake, all made of noise.

// A number from 0 to 1 that looks random, and is the same for the same cell on every device.
float hash(int x, int y)
{
    uint h = (uint)x * 0x9E3779B1u + (uint)y * 0x85EBCA77u;
    h = (h ^ (h >> 15)) * 0x2C1B3C6Du;
    h = (h ^ (h >> 13)) * 0x297A2D39u;
    return (h >> 8) / 16777216.0f;
}

// A smooth curve through the hashes of the whole numbers; each `strand` is another curve.
float wave(float x, int strand)
{
    float cell = floor(x), f = x - cell;
    return mix(hash((int)cell, strand), hash((int)cell + 1, strand), f * f * (3.0f - 2.0f * f));
}

// The same in two dimensions.
float noise(float2 p)
{
    float cell = floor(p.y), f = p.y - cell;
    return mix(wave(p.x, (int)cell), wave(p.x, (int)cell + 1), f * f * (3.0f - 2.0f * f));
}

// The height of a mountain range: sharp ridges at six scales.
float skyline(float x, int range)
{
    float height = 0.0f, weight = 0.5f;
    for (int octave = 0; octave < 6; octave++) {
        float cell = floor(x);
        height += weight * mix(hash((int)cell, range + octave), hash((int)cell + 1, range + octave), x - cell);
        x = 2.13f * x + 0.7f;
        weight *= 0.47f;
    }
    return height;
}

float3 stars(float2 p, float time)
{
    float2 cell = floor(38.0f * p);
    int x = (int)cell.x, y = (int)cell.y;
    float2 offset = 38.0f * p - cell - 0.2f - 0.6f * (float2)(hash(x, y), hash(x + 517, y));
    float rank = hash(x, y + 911);
    float brightness = pown(rank, 14) * (0.8f + 0.2f * sin(3.0f * time + 400.0f * rank));
    return (float3)(0.8f, 0.9f, 1.1f) * brightness * native_exp(-130.0f * dot(offset, offset));
}

// Curtains with a sharp, winding hem, and rays that fade upwards from green to violet.
float3 curtains(float2 p, float time)
{
    float3 light = 0.0f;
    for (int i = 0; i < 4; i++) {
        // The rays lean towards a point high overhead.
        float x = (p.x - 0.3f) / (1.0f - 0.17f * fmin(p.y, 3.0f)) + 7.0f * i;
        float hem = 0.12f + 0.17f * i + (0.13f - 0.085f * i) * p.x
                  + (0.22f + 0.07f * i) * wave(1.1f * x + 0.11f * time, i)
                  + 0.07f * wave(3.7f * x - 0.23f * time, i + 10);
        float rays = 0.5f * wave(9.0f * x + 0.5f * time, i + 20) + 0.3f * wave(27.0f * x - 0.9f * time, i + 30)
                   + 0.2f * wave(71.0f * x + 1.3f * time, i + 40);
        float above = p.y - hem + 0.03f * rays;
        float strength = smoothstep(0.1f, 0.9f, wave(0.8f * x - 0.07f * time, i + 50)) * (0.3f + rays * rays * 1.8f);
        float height = fmax(above, 0.0f) / (0.5f + rays);
        float3 glow = (float3)(0.06f, 1.0f, 0.36f) * native_exp(-11.0f * height)
                    + (float3)(0.42f, 0.05f, 0.62f) * 2.6f * height * native_exp(-6.0f * height);
        light += strength * smoothstep(-0.03f, 0.035f, above) * glow;
        light += (float3)(0.0f, 0.016f, 0.012f) / (1.0f + 30.0f * (p.y - hem) * (p.y - hem));
    }
    return light;
}

// Everything above the water, whose edge is at y = 0. `pixel` is the size of one.
float3 landscape(float2 p, float time, float pixel)
{
    float3 light = mix((float3)(0.002f, 0.003f, 0.014f), (float3)(0.02f, 0.06f, 0.11f), native_exp(-3.0f * p.y));
    light += stars(p, time) + curtains(p, time);

    float valley = 0.45f + 0.55f * smoothstep(0.0f, 1.3f, fabs(p.x - 0.2f));
    for (int i = 0; i < 3; i++) {
        float crest = (0.52f - 0.19f * i) * valley * skyline((1.9f + 0.5f * i) * p.x + 3.0f * i, 10 * i + 60);
        float depth = crest - p.y;
        if (depth < -pixel)
            continue;
        float2 face = (float2)(p.x + 0.9f * crest + 0.4f * p.y, 0.6f * p.y);
        float gullies = 0.6f * noise(22.0f * face) + 0.4f * noise(67.0f * face);
        float snow = smoothstep(0.0f, 0.25f, gullies - 3.0f * depth - 0.2f - 0.25f * i);
        float3 rock = (float3)(0.005f, 0.014f, 0.028f) + snow * (float3)(0.03f, 0.085f, 0.11f);
        rock += (float3)(0.008f, 0.03f, 0.045f) * native_exp(-12.0f * p.y);
        light = mix(light, rock * (1.0f - 0.44f * i), smoothstep(-pixel, pixel, depth));
    }
    return light;
}

kernel void compute(write_only image2d_t picture, float time)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    float2 p = (2.0f * convert_float2(pixel) + 1.0f - size) / size.y;
    p.y += 0.42f;

    // The lake shows the landscape upside down, through ripples that grow towards the viewer.
    float3 tint = 1.0f;
    if (p.y < 0.0f) {
        float2 surface = (float2)(p.x, 9.0f) / (0.12f - p.y);
        float ripple = noise(surface + (float2)(0.0f, 0.7f * time)) + 0.5f * noise(2.7f * surface - 0.9f * time) - 0.75f;
        tint = (float3)(0.42f, 0.52f, 0.62f) * (1.0f + 0.6f * p.y);
        p = (float2)(p.x + 0.05f * ripple * p.y, -p.y * (1.35f + 0.16f * ripple));
    }
    float3 light = tint * landscape(p, time, 2.0f / size.y);

    // A little noise hides the steps between the 256 levels of a dark gradient.
    float grain = (hash(pixel.x, pixel.y) - 0.5f) / 255.0f;
    write_imagef(picture, pixel, (float4)(sqrt(1.0f - native_exp(-1.5f * light)) + grain, 1.0f));
}
