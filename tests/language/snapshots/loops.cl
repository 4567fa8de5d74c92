kernel void k(global int* out, int n) {
    int sum = 0;
    for (int round = 0; round < n; round++) {
        for (int i = get_group_id(0); i < n; i++) sum += i;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++) sum ^= i;
    out[0] = sum;
}
