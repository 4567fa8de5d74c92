#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
typedef int wcl_array_4[64];
static inline __attribute__((always_inline)) void wcl_clear_uint4(local uint4 *start, ulong size) {
  uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  uint words = size / sizeof(uint4);
  for (uint i = item; i < words; i += items) start[i] = (uint4)(0);
  for (uint i = words * sizeof(uint4) + item; i < size; i += items) ((local uchar *)start)[i] = 0;
}

#undef barriers
kernel void barriers(global int* wcl_out_1, int wcl_n_2, ulong wcl_out_size_3) {
  local wcl_array_4 wcl_counts_5 __attribute__((aligned(16)));
  int wcl_me_6;
  volatile int wcl_stay_7;
  if (get_work_dim() == 0u) {
    return;
  }
  if (get_work_dim() > 3u) {
    for (; ; ) {
      barrier((uint)(CLK_LOCAL_MEM_FENCE));
    }
  }
  wcl_stay_7 = 1;
  wcl_clear_uint4((local uint4*)(local uchar*)&wcl_counts_5, 256ul);
  barrier((uint)(CLK_LOCAL_MEM_FENCE));
  wcl_me_6 = (int)get_local_id(0u);
  if (wcl_n_2 > 0) {
    for (; ((atomic_inc((volatile local int*)&wcl_counts_5[wcl_me_6]) < 2) != 0) & wcl_stay_7; ) {
    }
    barrier((uint)(int)(CLK_LOCAL_MEM_FENCE));
    if (wcl_counts_5[0] == 0) {
      return;
    }
    wcl_out_1[wcl_me_6] = 1;
  }
}
