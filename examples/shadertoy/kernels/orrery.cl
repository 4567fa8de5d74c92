// A brass orrery on a tiled terrace at sunset, ray marched through a signed distance field,
// with soft shadows, ambient occlusion, two reflections and haze.

#define SUN ((float3)(-0.8729f, 0.4364f, 0.2182f))  // the unit vector towards the sun
#define SUNLIGHT ((float3)(6.0f, 3.5f, 1.7f))
#define CENTRE ((float3)(0.0f, 1.35f, 0.0f))
#define REACH 2.05f  // nothing but the floor lies farther than this from CENTRE

enum { SKY, FLOOR, BRASS, LACQUER, MARBLE, PEARL };

// Where the moving parts are; worked out once for each pixel, not at each step of each ray.
typedef struct {
    float3 axis[3];
    float3 moon[3];
} Pose;

typedef struct {
    float gap;
    int material;
} Hit;

float norm(float3 v) { return sqrt(v.x * v.x + v.y * v.y + v.z * v.z); }
float3 unit(float3 v) { return v / norm(v); }
float clamp01(float x) { return x < 0.0f ? 0.0f : x > 1.0f ? 1.0f : x; }
float positive(float x) { return x > 0.0f ? x : 0.0f; }
float ring_radius(int ring) { return 0.72f + 0.2f * ring; }

Hit nearer(Hit hit, float gap, int material)
{
    Hit other = {gap, material};
    return gap < hit.gap ? other : hit;
}

// The distance to a rectangle with rounded corners, given how far a point lies beyond each pair of sides.
float rounded(float x, float y, float corner)
{
    float a = positive(x), b = positive(y);
    return sqrt(a * a + b * b) - positive(-(x > y ? x : y)) - corner;
}

// The distance from p to the nearest part of the orrery.
Hit orrery(float3 p, Pose pose)
{
    float3 q = p - CENTRE;
    float squared = q.x * q.x + q.y * q.y + q.z * q.z;
    Hit hit = {sqrt(squared) - 0.5f, LACQUER};
    for (int i = 0; i < 3; i++) {
        float along = q.x * pose.axis[i].x + q.y * pose.axis[i].y + q.z * pose.axis[i].z;
        float outward = sqrt(positive(squared - along * along)) - ring_radius(i);
        hit = nearer(hit, rounded(fabs(outward), fabs(along) - 0.015f, 0.042f), BRASS);
        hit = nearer(hit, norm(q - pose.moon[i]) - (0.1f + 0.02f * i), PEARL);
    }
    float radius = sqrt(p.x * p.x + p.z * p.z);
    hit = nearer(hit, rounded(radius - 1.35f, p.y - 0.04f, 0.03f), MARBLE);
    return nearer(hit, rounded(radius - 1.05f, p.y - 0.13f, 0.03f), MARBLE);
}

// The stretch of a ray that lies within `radius` of CENTRE; it is empty if x >= y.
float2 span(float3 from, float3 ray, float radius)
{
    float3 q = from - CENTRE;
    float middle = -dot(q, ray);
    float half_length = sqrt(positive(middle * middle - dot(q, q) + radius * radius));
    return (float2)(positive(middle - half_length), middle + half_length);
}

// What a ray meets first. The floor is a plane and needs no marching.
Hit trace(float3 from, float3 ray, Pose pose)
{
    Hit background = {1e4f, SKY};
    if (ray.y < 0.0f)
        background = nearer(background, -from.y / ray.y, FLOOR);
    float2 inside = span(from, ray, REACH);
    float t = inside.x;
    for (int i = 0; i < 96 && t < inside.y && t < background.gap; i++) {
        Hit hit = orrery(from + t * ray, pose);
        t += hit.gap;
        if (hit.gap < 0.001f)
            return nearer(background, t, hit.material);
    }
    return background;
}

// The slope of the distance field, from the four corners of a small tetrahedron.
float3 normal_at(float3 p, Pose pose)
{
    float3 sum = 0.0f;
    for (int i = 0; i < 4; i++) {
        float3 corner = (float3)(i & 1 ? 1.0f : -1.0f, i & 2 ? 1.0f : -1.0f, i % 3 ? -1.0f : 1.0f);
        sum += corner * orrery(p + 0.001f * corner, pose).gap;
    }
    return unit(sum);
}

// How much of the sun p sees. A near miss dims it, and the more so the farther away it happens.
float sunshine(float3 p, Pose pose)
{
    float2 inside = span(p, SUN, REACH + 0.3f);
    float light = 1.0f, t = inside.x + 0.02f;
    for (int i = 0; i < 48 && t < inside.y && light > 0.0f; i++) {
        float gap = orrery(p + t * SUN, pose).gap;
        light = fmin(light, 0.25f + 26.0f * gap / t);
        t += 0.015f + 0.8f * positive(gap);
    }
    return smoothstep(0.0f, 1.0f, light);
}

// How much of the sky p sees: less where other surfaces crowd along its normal.
float openness(float3 p, float3 normal, Pose pose)
{
    float open = 1.0f;
    for (float height = 0.06f; height < 0.6f; height *= 3.0f)
        open *= 0.6f + 0.4f * clamp01(orrery(p + height * normal, pose).gap / height);
    return open;
}

float3 sky(float3 ray)
{
    float low = 1.0f - clamp01(ray.y);
    float sunward = clamp01(0.5f + 0.5f * dot(ray, SUN));
    float3 horizon = mix((float3)(0.13f, 0.11f, 0.27f), (float3)(2.2f, 0.62f, 0.14f), pown(sunward, 6));
    float3 colour = mix((float3)(0.01f, 0.03f, 0.10f), (float3)(0.03f, 0.12f, 0.24f), low * low);
    low *= low * low;
    colour = mix(colour, horizon, low * low * low);

    // Streaks of cloud on a plane overhead, lit from below.
    float2 c = ray.xz / (fabs(ray.y) + 0.07f);
    c += 0.5f * native_sin(1.3f * c.yx + 1.0f);
    c += 0.22f * native_sin(3.1f * c.yx);
    c += 0.09f * native_sin(7.7f * c.yx);
    float cloud = clamp01(0.6f * native_sin(0.9f * c.x + 0.5f * c.y) + 0.5f * native_sin(1.7f * c.y - 0.4f * c.x));
    colour = mix(colour, 0.7f * horizon + (float3)(0.12f, 0.05f, 0.05f), cloud * cloud * clamp01(7.0f * ray.y));

    // A broad, warm light behind the viewer gives the brass something to reflect.
    float behind = clamp01(0.75f * ray.y - 0.66f * ray.z - 0.62f);
    return colour + SUNLIGHT * (0.0016f / (1.002f - sunward) + 2.2f * behind * behind);
}

// Dark and pale tiles, which blur into their average where a pixel covers too many.
float3 tiles(float3 p, float blur)
{
    float2 q = 0.4f * (float2)(p.x + p.z, p.x - p.z);
    float2 wave = clamp((fabs(q - floor(q) - 0.5f) - 0.25f) / blur, -1.0f, 1.0f);
    return mix((float3)(0.008f, 0.022f, 0.035f), (float3)(0.13f, 0.15f, 0.18f), 0.5f + 0.5f * wave.x * wave.y);
}

// The light that arrives along a ray, following it from mirror to mirror.
float3 radiance(float3 from, float3 ray, Pose pose, float pixel_angle)
{
    float3 light = 0.0f, carried = 1.0f;
    float travelled = 0.0f;
    for (int bounce = 0; bounce < 3; bounce++) {
        Hit hit = trace(from, ray, pose);
        if (hit.material == SKY)
            break;
        travelled += hit.gap;
        float3 p = from + hit.gap * ray;
        float3 normal = hit.material == FLOOR ? (float3)(0.0f, 1.0f, 0.0f) : normal_at(p, pose);
        float facing = clamp01(-dot(ray, normal));

        float3 paint = (float3)(0.36f, 0.33f, 0.30f), mirror = 0.08f;
        if (hit.material == FLOOR)
            paint = tiles(p, 0.3f * travelled * pixel_angle / (facing + 0.01f));
        else if (hit.material == BRASS)
            paint = (float3)(0.30f, 0.15f, 0.03f), mirror = (float3)(0.9f, 0.58f, 0.20f);
        else if (hit.material == LACQUER)
            paint = (float3)(0.85f, 0.02f, 0.025f), mirror = 0.07f;
        else if (hit.material == PEARL)
            paint = (float3)(0.08f, 0.75f, 0.70f), mirror = 0.12f;
        float grazing = (1.0f - facing) * (1.0f - facing);
        mirror += (0.8f - mirror) * grazing * grazing * (1.0f - facing);

        float clear = 1.0f / (1.0f + 0.0012f * hit.gap * hit.gap);
        light += carried * (1.0f - clear) * sky(unit((float3)(ray.x, 0.0f, ray.z)));
        carried *= clear;

        from = p + 0.004f * normal;
        ray += 2.0f * facing * normal;
        float sun = clamp01(dot(normal, SUN));
        float shine = sun > 0.0f ? sunshine(from, pose) : 0.0f;
        float open = openness(p, normal, pose);
        float3 ambient = mix((float3)(0.30f, 0.19f, 0.14f), (float3)(0.17f, 0.26f, 0.42f), 0.5f + 0.5f * normal.y);
        light += carried * paint * (SUNLIGHT * sun * shine + ambient * open);
        carried *= mirror * open;
    }
    return light + carried * sky(ray);
}

Pose pose_at(float time)
{
    Pose pose;
    for (int i = 0; i < 3; i++) {
        float tilt = 0.6f + 0.25f * i, turn = (0.5f - 0.4f * i) * time + 2.3f * i + 0.9f;
        float orbit = (1.1f - 0.25f * i) * time + 2.0f * i + 2.9f;
        float3 level = (float3)(-sin(turn), 0.0f, cos(turn));
        pose.axis[i] = (float3)(sin(tilt) * level.z, cos(tilt), -sin(tilt) * level.x);
        pose.moon[i] = ring_radius(i) * (cos(orbit) * level + sin(orbit) * cross(pose.axis[i], level));
    }
    return pose;
}

kernel void compute(write_only image2d_t picture, float time)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = (float2)(get_global_size(0), get_global_size(1));
    Pose pose = pose_at(time);

    float swing = 0.35f * sin(0.2f * time) + 0.3f;
    float3 eye = (float3)(4.9f * sin(swing), 1.45f, -4.9f * cos(swing));
    float3 forward = unit((float3)(0.0f, 1.0f, 0.0f) - eye);
    float3 right = unit((float3)(forward.z, 0.0f, -forward.x));
    float3 up = cross(forward, right);

    // Two rays for each pixel smooth the edges.
    float3 light = 0.0f;
    float2 p;
    for (int i = 0; i < 2; i++) {
        p = (2.0f * convert_float2(pixel) + 0.5f + (float)i - size) / size.y;
        float3 colour = radiance(eye, unit(2.8f * forward + p.x * right + p.y * up), pose, 0.7f / size.y);
        light += 0.5f * colour / (colour + 0.55f);
    }
    light *= 1.3f - 0.08f * fmin(dot(p, p), 5.0f);  // darker corners
    write_imagef(picture, pixel, (float4)(mix(light, smoothstep(0.0f, 1.0f, sqrt(light)), 0.75f), 1.0f));
}
