// Algorithms that are many launches, no two alike.
#define T 16

// One anti-diagonal of tiles, of a table in which each cell follows from those above it and to its left.
kernel void wavefront(global int* table, global const int* costs, int pitch, int diagonal, int first)
{
    local int tile[T + 1][T + 1], cost[T][T];
    int lane = get_local_id(0), across = first + get_group_id(0), down = diagonal - across;
    int corner = (down * pitch + across) * T;
    if (lane == 0) tile[0][0] = table[corner];
    tile[0][lane + 1] = table[corner + lane + 1];
    tile[lane + 1][0] = table[corner + (lane + 1) * pitch];
    for (int y = 0; y < T; y++) cost[y][lane] = costs[corner + (y + 1) * pitch + lane + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int wave = 0; wave < 2 * T - 1; wave++) {
        int y = wave - lane;
        if (y >= 0 && y < T)
            tile[y + 1][lane + 1] = min(tile[y][lane] + cost[y][lane], 1 + min(tile[y][lane + 1], tile[y + 1][lane]));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int y = 1; y <= T; y++) table[corner + y * pitch + lane + 1] = tile[y][lane + 1];
}

// The three steps of a blocked LU factorisation, for the block at `at` on the diagonal.
kernel void lu_corner(global float* m, int n, int at)
{
    local float block[T][T];
    int row = get_local_id(0);
    for (int x = 0; x < T; x++) block[row][x] = m[(at + row) * n + at + x];
    for (int k = 0; k < T - 1; k++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (row > k) {
            block[row][k] /= block[k][k];
            for (int x = k + 1; x < T; x++) block[row][x] -= block[row][k] * block[k][x];
        }
    }
    for (int x = 0; x < T; x++) m[(at + row) * n + at + x] = block[row][x];
}

kernel void lu_edges(global float* m, int n, int at)
{
    local float corner[T][T];
    int lane = get_local_id(0), line = at + T + get_global_id(0);
    for (int y = 0; y < T; y++) corner[y][lane] = m[(at + y) * n + at + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < T; k++) {
        float right = m[(at + k) * n + line], below = m[line * n + at + k];
        for (int j = 0; j < k; j++) {
            right -= corner[k][j] * m[(at + j) * n + line];
            below -= m[line * n + at + j] * corner[j][k];
        }
        m[(at + k) * n + line] = right;
        m[line * n + at + k] = below / corner[k][k];
    }
}

kernel void lu_rest(global float* m, int n, int at)
{
    local float left[T][T], top[T][T];
    int x = get_local_id(0), y = get_local_id(1);
    int column = at + T + get_global_id(0), row = at + T + get_global_id(1);
    left[y][x] = m[row * n + at + x];
    top[y][x] = m[(at + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < T; k++) sum += left[y][k] * top[k][x];
    m[row * n + column] -= sum;
}

kernel void bitonic(global uint* keys, uint run, uint gap)
{
    uint pair = get_global_id(0), low = 2 * pair - (pair & (gap - 1));
    uint a = keys[low], b = keys[low + gap];
    bool rising = (low & run) == 0;
    keys[low] = rising ? min(a, b) : max(a, b);
    keys[low + gap] = rising ? max(a, b) : min(a, b);
}
