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
__attribute__((noinline))
void wcl_record(global uint *report, uint tag, long index, uint x, uint y, uint z) {
  for (uint probe = 0; probe < 64; probe++) {
    volatile global uint *slot = report + (tag + probe) % 64 * 6;
    uint owner = slot[0];
    if (owner == 0 && (owner = atomic_cmpxchg(slot, 0u, tag)) == 0) {
      slot[1] = x; slot[2] = y; slot[3] = z;
      *(volatile global long *)(slot + 4) = index;
      break;
    }
    if (owner == tag) break;
  }
}

#undef gather
kernel void gather(global float* wcl_out_1, global float* wcl_values_2, global int* wcl_starts_3, ulong wcl_out_size_4, ulong wcl_values_size_5, ulong wcl_starts_size_6, global uint* wcl_report_7) {
  int wcl_row_8;
  int wcl_end_9;
  int wcl_j_10;
  int wcl_t_11;
  ulong wcl_starts_count_12;
  uint wcl_starts_count_13;
  ulong wcl_out_count_14;
  uint wcl_out_count_15;
  ulong wcl_values_count_16;
  uint wcl_values_count_17;
  float wcl_t_18;
  uint wcl_id_19;
  uint wcl_id_20;
  uint wcl_id_21;
  wcl_id_19 = (uint)get_global_id(0);
  wcl_id_20 = (uint)get_global_id(1);
  wcl_id_21 = (uint)get_global_id(2);
  wcl_starts_count_12 = wcl_starts_size_6 / 4ul;
  wcl_starts_count_13 = (wcl_starts_count_12 < 2147483648ul) ? (uint)wcl_starts_count_12 : 2147483648u;
  wcl_out_count_14 = wcl_out_size_4 / 4ul;
  wcl_out_count_15 = (wcl_out_count_14 < 2147483648ul) ? (uint)wcl_out_count_14 : 2147483648u;
  wcl_values_count_16 = wcl_values_size_5 / 4ul;
  wcl_values_count_17 = (wcl_values_count_16 < 2147483648ul) ? (uint)wcl_values_count_16 : 2147483648u;
  wcl_row_8 = (int)get_global_id(0u);
  wcl_t_11 = (int)((uint)wcl_row_8 + 1u);
  wcl_end_9 = ((wcl_likely((uint)wcl_t_11 < wcl_starts_count_13)) || (wcl_record(wcl_report_7, 2u, (long)wcl_t_11, wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_starts_3[wcl_t_11] : 0;
  wcl_j_10 = ((wcl_likely((uint)wcl_row_8 < wcl_starts_count_13)) || (wcl_record(wcl_report_7, 3u, (long)wcl_row_8, wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_starts_3[wcl_row_8] : 0;
  for (; wcl_j_10 < wcl_end_9; wcl_j_10 = (int)((uint)wcl_j_10 + 1u)) {
    wcl_t_18 = (((wcl_likely((uint)wcl_row_8 < wcl_out_count_15)) || (wcl_record(wcl_report_7, 7u, (long)wcl_row_8, wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_out_1[wcl_row_8] : 0.0f) + ((((wcl_likely((uint)wcl_j_10 < wcl_values_count_17)) || (wcl_record(wcl_report_7, 5u, (long)wcl_j_10, wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_values_2[wcl_j_10] : 0.0f) / (float)(int)((uint)wcl_end_9 - (uint)wcl_j_10));
    if ((wcl_likely((uint)wcl_row_8 < wcl_out_count_15)) || (wcl_record(wcl_report_7, 7u, (long)wcl_row_8, wcl_id_19, wcl_id_20, wcl_id_21), 0)) {
      wcl_out_1[wcl_row_8] = wcl_t_18;
    }
  }
}
