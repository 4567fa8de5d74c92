#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif

#undef gather
kernel void gather(global float* wcl_out_1, global float* wcl_values_2, global int* wcl_starts_3, ulong wcl_out_size_4, ulong wcl_values_size_5, ulong wcl_starts_size_6) {
  int wcl_row_7;
  int wcl_end_8;
  int wcl_j_9;
  int wcl_t_10;
  ulong wcl_starts_count_11;
  uint wcl_starts_count_12;
  ulong wcl_out_count_13;
  uint wcl_out_count_14;
  ulong wcl_values_count_15;
  uint wcl_values_count_16;
  float wcl_t_17;
  wcl_starts_count_11 = wcl_starts_size_6 / 4ul;
  wcl_starts_count_12 = (wcl_starts_count_11 < 2147483648ul) ? (uint)wcl_starts_count_11 : 2147483648u;
  wcl_out_count_13 = wcl_out_size_4 / 4ul;
  wcl_out_count_14 = (wcl_out_count_13 < 2147483648ul) ? (uint)wcl_out_count_13 : 2147483648u;
  wcl_values_count_15 = wcl_values_size_5 / 4ul;
  wcl_values_count_16 = (wcl_values_count_15 < 2147483648ul) ? (uint)wcl_values_count_15 : 2147483648u;
  wcl_row_7 = (int)get_global_id(0u);
  wcl_t_10 = (int)((uint)wcl_row_7 + 1u);
  wcl_end_8 = (wcl_likely((uint)wcl_t_10 < wcl_starts_count_12)) ? wcl_starts_3[wcl_t_10] : 0;
  wcl_j_9 = (wcl_likely((uint)wcl_row_7 < wcl_starts_count_12)) ? wcl_starts_3[wcl_row_7] : 0;
  for (; wcl_j_9 < wcl_end_8; wcl_j_9 = (int)((uint)wcl_j_9 + 1u)) {
    wcl_t_17 = ((wcl_likely((uint)wcl_row_7 < wcl_out_count_14)) ? wcl_out_1[wcl_row_7] : 0.0f) + (((wcl_likely((uint)wcl_j_9 < wcl_values_count_16)) ? wcl_values_2[wcl_j_9] : 0.0f) / (float)(int)((uint)wcl_end_8 - (uint)wcl_j_9));
    if (wcl_likely((uint)wcl_row_7 < wcl_out_count_14)) {
      wcl_out_1[wcl_row_7] = wcl_t_17;
    }
  }
}
