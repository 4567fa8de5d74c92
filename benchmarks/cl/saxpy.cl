kernel void saxpy(global float* out, global const float* x, global const float* y, float a, int n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = a * x[i] + y[i];
}
