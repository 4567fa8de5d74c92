int meet(int x) {
    barrier(CLK_LOCAL_MEM_FENCE);
    return x + 1;
}

kernel void split(global int *out, int n) {
    int id = get_local_id(0);
    if (id >= n) return;
    for (int i = 0; i < id; i++) n = meet(n);
    *out = n;
}
