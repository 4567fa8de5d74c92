kernel void barriers(global int *out, int n) {
    local int counts[64];
    int me = get_local_id(0);
    if (n > 0) {
        while (atomic_inc(&counts[me]) < 2) {}
        barrier(CLK_LOCAL_MEM_FENCE);
        if (counts[0] == 0) return;
        out[me] = 1;
    }
}
