#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable

#undef gather
kernel void gather(global float* wcl_out_1, global float* wcl_values_2, global int* wcl_starts_3, ulong wcl_out_size_4, ulong wcl_values_size_5, ulong wcl_starts_size_6) {
  int wcl_row_7;
  int wcl_end_8;
  int wcl_j_9;
  ulong wcl_values_count_10;
  uint wcl_values_count_11;
  int wcl_t_12;
  ulong wcl_starts_count_13;
  uint wcl_starts_count_14;
  int wcl_t_15;
  int wcl_t_16;
  ulong wcl_out_count_17;
  uint wcl_out_count_18;
  float wcl_t_19;
  float wcl_t_20;
  float wcl_t_21;
  ulong wcl_values_count_22;
  uint wcl_values_count_23;
  float wcl_t_24;
  float wcl_t_25;
  wcl_starts_count_13 = wcl_starts_size_6 / 4ul;
  wcl_starts_count_14 = (wcl_starts_count_13 < 2147483648ul) ? (uint)wcl_starts_count_13 : 2147483648u;
  wcl_out_count_17 = wcl_out_size_4 / 4ul;
  wcl_out_count_18 = (wcl_out_count_17 < 2147483648ul) ? (uint)wcl_out_count_17 : 2147483648u;
  wcl_values_count_22 = wcl_values_size_5 / 4ul;
  wcl_values_count_23 = (wcl_values_count_22 < 2147483648ul) ? (uint)wcl_values_count_22 : 2147483648u;
  wcl_values_count_10 = wcl_values_size_5 / 4ul;
  wcl_values_count_11 = (wcl_values_count_10 < 2147483648ul) ? (uint)wcl_values_count_10 : 2147483648u;
  wcl_row_7 = (int)get_global_id(0u);
  wcl_t_12 = (int)((uint)wcl_row_7 + 1u);
  wcl_t_15 = wcl_starts_3[((uint)wcl_t_12 < wcl_starts_count_14) ? wcl_t_12 : 0];
  wcl_end_8 = ((uint)wcl_t_12 < wcl_starts_count_14) ? wcl_t_15 : 0;
  wcl_t_16 = wcl_starts_3[((uint)wcl_row_7 < wcl_starts_count_14) ? wcl_row_7 : 0];
  wcl_j_9 = ((uint)wcl_row_7 < wcl_starts_count_14) ? wcl_t_16 : 0;
  for (; ((wcl_j_9 < wcl_end_8) != 0) & ((uint)wcl_j_9 < wcl_values_count_11); wcl_j_9 = (int)((uint)wcl_j_9 + 1u)) {
    wcl_t_20 = (wcl_t_19 = wcl_out_1[((uint)wcl_row_7 < wcl_out_count_18) ? wcl_row_7 : 0], ((uint)wcl_row_7 < wcl_out_count_18) ? wcl_t_19 : 0.0f) + (wcl_values_2[wcl_j_9] / (float)(int)((uint)wcl_end_8 - (uint)wcl_j_9));
    if ((uint)wcl_row_7 < wcl_out_count_18) {
      wcl_out_1[wcl_row_7] = wcl_t_20;
    }
  }
  for (; wcl_j_9 < wcl_end_8; wcl_j_9 = (int)((uint)wcl_j_9 + 1u)) {
    wcl_t_25 = (wcl_t_21 = wcl_out_1[((uint)wcl_row_7 < wcl_out_count_18) ? wcl_row_7 : 0], ((uint)wcl_row_7 < wcl_out_count_18) ? wcl_t_21 : 0.0f) + ((wcl_t_24 = wcl_values_2[((uint)wcl_j_9 < wcl_values_count_23) ? wcl_j_9 : 0], ((uint)wcl_j_9 < wcl_values_count_23) ? wcl_t_24 : 0.0f) / (float)(int)((uint)wcl_end_8 - (uint)wcl_j_9));
    if ((uint)wcl_row_7 < wcl_out_count_18) {
      wcl_out_1[wcl_row_7] = wcl_t_25;
    }
  }
}
