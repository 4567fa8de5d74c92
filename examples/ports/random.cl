// One pseudo-random byte for each work-item, from a hash of its index.
kernel void generateRandomNumbers(global uchar* results) {
    uint x = get_global_id(0);
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    results[get_global_id(0)] = (x ^ (x >> 16)) & 255;
}
