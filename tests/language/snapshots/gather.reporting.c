#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
__attribute__((noinline))
void wcl_record(global uint *report, uint problem, uint site, uint variety, long index, uint4 details,
                uint x, uint y, uint z) {
  uint key = ((site << 3 | problem) + variety * 0x9e3779b1u) << 1 | 1, first = key * 0x85ebca6bu >> 16;
  for (uint probe = 0; probe < 64; probe++) {
    volatile global uint *slot = report + (first + probe) % 256 * 12;
    uint owner = slot[0];
    if (owner == 0 && (owner = atomic_cmpxchg(slot, 0u, key)) == 0) {
      slot[1] = problem; slot[2] = site; slot[3] = x; slot[4] = y; slot[5] = z;
      slot[6] = index; slot[7] = index >> 32;
      slot[8] = details.x; slot[9] = details.y; slot[10] = details.z; slot[11] = details.w;
      return;
    }
    if (owner == key) return;
  }
  report[3072] = 1;
}
#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif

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
  wcl_end_9 = ((wcl_likely((uint)wcl_t_11 < wcl_starts_count_13)) || (wcl_record(wcl_report_7, 0u, 1u, 0, (long)wcl_t_11, ((uint4)(0u)), wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_starts_3[wcl_t_11] : 0;
  wcl_j_10 = ((wcl_likely((uint)wcl_row_8 < wcl_starts_count_13)) || (wcl_record(wcl_report_7, 0u, 2u, 0, (long)wcl_row_8, ((uint4)(0u)), wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_starts_3[wcl_row_8] : 0;
  for (; wcl_j_10 < wcl_end_9; wcl_j_10 = (int)((uint)wcl_j_10 + 1u)) {
    wcl_t_18 = (((wcl_likely((uint)wcl_row_8 < wcl_out_count_15)) || (wcl_record(wcl_report_7, 0u, 6u, 0, (long)wcl_row_8, ((uint4)(0u)), wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_out_1[wcl_row_8] : 0.0f) + ((((wcl_likely((uint)wcl_j_10 < wcl_values_count_17)) || (wcl_record(wcl_report_7, 0u, 4u, 0, (long)wcl_j_10, ((uint4)(0u)), wcl_id_19, wcl_id_20, wcl_id_21), 0)) ? wcl_values_2[wcl_j_10] : 0.0f) / (float)(int)((uint)wcl_end_9 - (uint)wcl_j_10));
    if ((wcl_likely((uint)wcl_row_8 < wcl_out_count_15)) || (wcl_record(wcl_report_7, 0u, 6u, 0, (long)wcl_row_8, ((uint4)(0u)), wcl_id_19, wcl_id_20, wcl_id_21), 0)) {
      wcl_out_1[wcl_row_8] = wcl_t_18;
    }
  }
}
