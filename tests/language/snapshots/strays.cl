void meet_twice(void) {
    for (int i = 0; i < 2; i++) barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void strays(global int *out, int n) {
    if (get_local_id(0) < n) meet_twice();
    meet_twice();
    *out = 1;
}
