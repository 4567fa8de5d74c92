#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
typedef struct { global uchar *base; ulong size, offset; } wcl_global;
typedef struct { private uchar *base; ulong size, offset; } wcl_private;
static inline __attribute__((always_inline)) int wcl_fits(ulong offset, ulong width, ulong size) {
  return offset < (size >= width ? size - width + 1 : 0);
}
#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif
static inline __attribute__((always_inline)) private uchar * wcl_private_address(wcl_private p, ulong bytes) {
  return p.base + (p.offset + bytes);
}
static inline __attribute__((always_inline)) global uchar * wcl_global_address(wcl_global p, ulong bytes) {
  return p.base + (p.offset + bytes);
}
typedef int wcl_array_10[2];
typedef struct { wcl_global wcl_0_start; wcl_array_10 wcl_1_own; } wcl_View_9;
static inline __attribute__((always_inline)) wcl_global wcl_global_at(global uchar *base, ulong size) {
  wcl_global p; p.base = base; p.size = size; p.offset = 0; return p;
}
typedef struct { uchar all[sizeof(wcl_View_9)]; } wcl_bytes_17;
static inline __attribute__((always_inline)) wcl_global wcl_global_move(wcl_global p, ulong bytes) {
  p.offset += bytes; return p;
}
static inline __attribute__((always_inline)) wcl_private wcl_private_at(private uchar *base, ulong size) {
  wcl_private p; p.base = base; p.size = size; p.offset = 0; return p;
}
static inline __attribute__((always_inline)) int wcl_remainder_int(int a, int b) {
  return a % ((b == (int)(0)) | ((a == (int)((-2147483647 - 1))) & (b == (int)(-1))) ? 1 : b);
}
static inline __attribute__((always_inline)) float wcl_float_within_int(float x) {
  x = x > (float)((-2147483648.0f)) ? x : (float)((-2147483648.0f));
  return x < (float)(2147483520.0f) ? x : (float)(2147483520.0f);
}

static inline int wcl_next_3(wcl_global wcl_p_1, wcl_private wcl_count_2) {
  int wcl_t_4;
  int wcl_t_5;
  return (wcl_t_4 = (wcl_likely(wcl_fits(wcl_count_2.offset, 4ul, wcl_count_2.size))) ? ((private int*)wcl_private_address(wcl_count_2, 0ul))[0] : 0, (wcl_t_5 = (int)((uint)wcl_t_4 + 1u), (wcl_likely(wcl_fits(wcl_count_2.offset, 4ul, wcl_count_2.size))) && (((private int*)wcl_private_address(wcl_count_2, 0ul))[0] = wcl_t_5, 0), wcl_t_5), (wcl_likely(wcl_fits(wcl_p_1.offset + ((ulong)wcl_t_4 * 4ul), 4ul, wcl_p_1.size))) ? ((global int*)wcl_global_address(wcl_p_1, (ulong)wcl_t_4 * 4ul))[0] : 0);
}

#undef pointers
kernel void pointers(global int* wcl_data_6, float wcl_scale_7, ulong wcl_data_size_8) {
  wcl_View_9 wcl_view_11;
  int wcl_first_12;
  int wcl_t_13;
  ulong wcl_data_count_14;
  uint wcl_data_count_15;
  wcl_global wcl_data_16;
  wcl_data_16 = wcl_global_at((global uchar*)wcl_data_6, wcl_data_size_8);
  wcl_data_count_14 = wcl_data_size_8 / 4ul;
  wcl_data_count_15 = (wcl_data_count_14 < 2147483648ul) ? (uint)wcl_data_count_14 : 2147483648u;
  *(private wcl_bytes_17*)&wcl_view_11 = (wcl_bytes_17){{0}};
  wcl_view_11.wcl_0_start = wcl_global_move(wcl_data_16, 1ul * 4ul);
  wcl_first_12 = wcl_next_3(wcl_view_11.wcl_0_start, 1 ? wcl_private_at((private uchar*)&wcl_view_11.wcl_1_own, 8ul) : wcl_private_at(0, 0));
  wcl_t_13 = (int)((uint)wcl_remainder_int(wcl_first_12, wcl_view_11.wcl_1_own[0]) + (uint)(int)wcl_float_within_int(wcl_scale_7));
  if (wcl_likely(0u < wcl_data_count_15)) {
    wcl_data_6[0] = wcl_t_13;
  }
}
