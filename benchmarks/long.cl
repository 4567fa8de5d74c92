// Kernels that run for as long as `limit` asks. Each sets out[0] as it starts, and out[1] if it gets to its end.

uint mixed(uint x) { return x * 1664525u + (x >> 7) + 1; }

kernel void counted(global uint* out, ulong limit) {
    uint x = out[0] = 1;
    for (ulong i = 0; i < limit; i++) x = mixed(x);
    out[1] = x | 1;
}

kernel void spinning(volatile global uint* out, ulong limit) {
    out[0] = 1;
    while (out[2] == 0 && limit--) {}
    out[1] = 1;
}

kernel void backwards(global uint* out, ulong limit) {
    float x = out[0] = 1;
    do x = sin(x) + 1; while (--limit);
    out[1] = 1 + (x > 0);
}

kernel void nested(global uint* out, ulong limit) {
    uint x = out[0] = 1;
    for (ulong i = 0; i < limit; i++)
        for (uint j = 0; j < 3 + x % 2; j++)
            for (uint k = 0; k < 3 + x % 2; k++) x = mixed(x);
    out[1] = x | 1;
}

uint next_multiple(uint x, uint of) {
    for (;;)
        if ((x = mixed(x)) % of == 0) return x;
}

uint hop(uint x, ulong limit) {
    while (limit--) x = next_multiple(x, 3);
    return x;
}

kernel void calling(global uint* out, ulong limit) {
    out[0] = 1;
    out[1] = hop(get_global_id(0), limit) | 1;
}

kernel void contending(global uint* out, ulong limit) {
    out[0] = 1;
    while (limit--) atomic_add(out + 2 + get_global_id(0) % 2, get_global_id(0));
    out[1] = 1;
}

uint passed_on(local uint* ring, uint x, ulong limit) {
    uint own = get_local_id(0);
    for (ulong i = 0; i < limit; i++) {
        ring[own] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = mixed(ring[(own + 1) % get_local_size(0)]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return x;
}

kernel void meeting(global uint* out, ulong limit) {
    local uint ring[64];
    uint x = out[0] = 1;
    for (ulong i = 0; i < limit; i++) x = passed_on(ring, x, 1 + limit % 2);
    out[1] = x | 1;
}

kernel void late_for_meeting(global uint* out, ulong limit) {
    local uint total;
    uint x = out[0] = 1;
    if (get_local_id(0) % 2)
        for (ulong i = 0; i < limit; i++) x = mixed(x);
    atomic_add(&total, x);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[1] = total | 1;
}

// This one has no loop, so its range decides.
kernel void wide(global uint* out, ulong limit) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x + y == 0) out[0] = 1;
    if (x == get_global_size(0) - 1 && y == get_global_size(1) - 1) out[1] = 1;
}
