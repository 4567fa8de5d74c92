kernel void mandelbrot(global int* out, int width, int height, int limit)
{
    int column = get_global_id(0), row = get_global_id(1);
    float real = 3.0f * column / width - 2.0f, imaginary = 2.0f * row / height - 1.0f;
    float x = 0.0f, y = 0.0f;
    int steps = 0;
    while (steps < limit && x * x + y * y < 4.0f) {
        float next = x * x - y * y + real;
        y = 2.0f * x * y + imaginary;
        x = next;
        steps++;
    }
    out[row * width + column] = steps;
}
