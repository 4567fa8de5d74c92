kernel void sums(global const int* data, global int* sums) {
  int total = 0;
  for (int i = 0; i < GROUP; i++) total += data[get_global_id(0) * GROUP + i];
  sums[get_global_id(0)] = total;
}
