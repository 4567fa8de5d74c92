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
  wcl_row_7 = (int)get_global_id(0u);
  wcl_end_8 = wcl_starts_3[wcl_row_7 + 1];
  wcl_j_9 = wcl_starts_3[wcl_row_7];
  for (; wcl_j_9 < wcl_end_8; wcl_j_9 = wcl_j_9 + 1) {
    wcl_out_1[wcl_row_7] = wcl_out_1[wcl_row_7] + (wcl_values_2[wcl_j_9] / (float)(wcl_end_8 - wcl_j_9));
  }
}
