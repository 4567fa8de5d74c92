#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
typedef float wcl_array_4[1024];
static inline __attribute__((always_inline)) void wcl_clear(private uchar *start, uint size) {
  for (uint i = 0; i < size; i++) start[i] = 0;
}
static inline __attribute__((always_inline)) void wcl_clear_past(private uchar *start, private uint *mark, ulong end, uint size) {
  uint next = end < size / 4 ? 4 * (uint)end : size;
  for (uint i = *mark; i < next; i++) start[i] = 0;
  *mark = next > *mark ? next : *mark;
}
#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif

#undef window
kernel void window(global float* wcl_out_1, int wcl_count_2, ulong wcl_out_size_3) {
  wcl_array_4 wcl_recent_5;
  int wcl_j_6;
  uint wcl_recent_zeroed_7;
  ulong wcl_furthest_8;
  int wcl_t_9;
  float wcl_t_10;
  float wcl_t_11;
  ulong wcl_out_count_12;
  uint wcl_out_count_13;
  wcl_out_count_12 = wcl_out_size_3 / 4ul;
  wcl_out_count_13 = (wcl_out_count_12 < 2147483648ul) ? (uint)wcl_out_count_12 : 2147483648u;
  wcl_recent_zeroed_7 = 128u;
  wcl_clear((private uchar*)&wcl_recent_5, 128u);
  wcl_j_6 = 0;
  if (wcl_j_6 < wcl_count_2) {
    wcl_furthest_8 = 4ul + (min(max((ulong)wcl_j_6, (ulong)wcl_count_2 - 1ul), 2147483648ul) * 4ul);
    if (wcl_furthest_8 > (ulong)wcl_recent_zeroed_7) {
      wcl_clear_past((private uchar*)&wcl_recent_5, &wcl_recent_zeroed_7, wcl_furthest_8, 4096u);
    }
  }
  for (; wcl_j_6 < wcl_count_2; wcl_j_6 = (int)((uint)wcl_j_6 + 1u)) {
    wcl_t_10 = (float)wcl_j_6;
    if (wcl_likely((uint)wcl_j_6 < 1024u)) {
      wcl_recent_5[wcl_j_6] = wcl_t_10;
    }
  }
  wcl_t_9 = wcl_count_2 / 2;
  if ((((ulong)wcl_t_9 * 4ul) + 4ul) > (ulong)wcl_recent_zeroed_7) {
    wcl_clear_past((private uchar*)&wcl_recent_5, &wcl_recent_zeroed_7, ((ulong)wcl_t_9 * 4ul) + 4ul, 4096u);
  }
  wcl_t_11 = (wcl_likely((uint)wcl_t_9 < 1024u)) ? wcl_recent_5[wcl_t_9] : 0.0f;
  if (wcl_likely(0u < wcl_out_count_13)) {
    wcl_out_1[0] = wcl_t_11;
  }
}
