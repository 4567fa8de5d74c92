kernel void gather(global float *out, global const float *values, global const int *starts) {
    int row = get_global_id(0), end = starts[row + 1];
    for (int j = starts[row]; j < end; j++) out[row] += values[j] / (end - j);
}
