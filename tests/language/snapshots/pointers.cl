typedef struct { global int *start; int own[2]; } View;

int next(global int *p, int *count) {
    return p[(*count)++];
}

kernel void pointers(global int *data, float scale) {
    View view = {data + 1};
    int first = next(view.start, view.own);
    data[0] = first % view.own[0] + (int)scale;
}
