kernel void window(global float *out, int count) {
    float recent[1024];
    for (int j = 0; j < count; j++) recent[j] = j;
    *out = recent[count / 2];
}
