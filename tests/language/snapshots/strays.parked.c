#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
static inline __attribute__((always_inline)) void wcl_wait(volatile private uint *note, uint number, uint flags) {
  *note = number;
  barrier(flags);
  uint noted = *note;
  *note = 0;
  if (noted != number) for (;;) barrier(flags);
}
#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif

static inline void wcl_meet_twice_3(volatile private uint* wcl_note_1, uint wcl_first_2) {
  int wcl_i_4;
  wcl_i_4 = 0;
#pragma nounroll
  for (; wcl_i_4 < 2; wcl_i_4 = (int)((uint)wcl_i_4 + 1u)) {
    wcl_wait(wcl_note_1, wcl_first_2 + 0u, (uint)(int)(CLK_LOCAL_MEM_FENCE));
  }
  wcl_wait(wcl_note_1, wcl_first_2 + 1u, (uint)(int)(CLK_GLOBAL_MEM_FENCE));
}

#undef strays
kernel __attribute__((intel_vec_len_hint(1))) void strays(global int* wcl_out_5, int wcl_n_6, ulong wcl_out_size_7) {
  volatile int wcl_condition_8;
  ulong wcl_out_count_9;
  uint wcl_out_count_10;
  volatile uint wcl_note_11;
  wcl_note_11 = 0u;
  wcl_out_count_9 = wcl_out_size_7 / 4ul;
  wcl_out_count_10 = (wcl_out_count_9 < 2147483648ul) ? (uint)wcl_out_count_9 : 2147483648u;
  if ((wcl_condition_8 = get_local_id(0u) < (ulong)wcl_n_6, wcl_condition_8)) {
    wcl_meet_twice_3(&wcl_note_11, 1u + 0u);
  }
  wcl_meet_twice_3(&wcl_note_11, 1u + 2u);
  if (wcl_likely(0u < wcl_out_count_10)) {
    wcl_out_5[0] = 1;
  }
}
