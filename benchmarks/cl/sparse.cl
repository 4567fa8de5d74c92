// A matrix in compressed rows times a vector. The indices in the loop come from memory.
kernel void sparse(global float* out, global const int* starts, global const int* columns,
                   global const float* values, global const float* vector)
{
    int row = get_global_id(0);
    int end = starts[row + 1];
    float sum = 0.0f;
    for (int j = starts[row]; j < end; j++)
        sum += values[j] * vector[columns[j]];
    out[row] = sum;
}
