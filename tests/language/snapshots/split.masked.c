#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
typedef uint wcl_array_17[2];
static inline __attribute__((always_inline)) int wcl_stayed(local uint *ballots, private uint *round) {
  return ballots[*round & 1] == *round;
}
static inline __attribute__((always_inline)) void wcl_stay(local uint *ballots, private uint *round, int bound) {
  ++*round;
  if (!bound) ballots[*round & 1] = *round;
}
#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif

static inline int wcl_meet_5(int wcl_x_1, int wcl_bound_2, local uint* wcl_ballots_3, private uint* wcl_round_4) {
  volatile int wcl_bound_6;
  int wcl_t_7;
  uint wcl_t_8;
  wcl_bound_6 = wcl_bound_2;
  wcl_t_7 = 0;
  if (wcl_bound_6 == 0) {
    wcl_t_8 = (uint)(int)(CLK_LOCAL_MEM_FENCE);
    wcl_end_9:;
  }
  barrier((uint)(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE));
  if (wcl_bound_6 == 0) {
    wcl_t_7 = (int)((uint)wcl_x_1 + 1u);
    wcl_bound_6 = (-1);
    goto wcl_end_10;
    wcl_end_10:;
  }
  return wcl_t_7;
}

#undef split
kernel void split(global int* wcl_out_11, int wcl_n_12, ulong wcl_out_size_13) {
  int wcl_id_14;
  int wcl_i_15;
  volatile int wcl_bound_16;
  local wcl_array_17 wcl_ballots_18;
  uint wcl_round_19;
  int wcl_t_20;
  ulong wcl_out_count_21;
  uint wcl_out_count_22;
  wcl_out_count_21 = wcl_out_size_13 / 4ul;
  wcl_out_count_22 = (wcl_out_count_21 < 2147483648ul) ? (uint)wcl_out_count_21 : 2147483648u;
  wcl_bound_16 = 0;
  wcl_round_19 = 0u;
  if (wcl_bound_16 == 0) {
    wcl_id_14 = (int)get_local_id(0u);
    if (wcl_id_14 >= wcl_n_12) {
      wcl_bound_16 = (-1);
      goto wcl_end_23;
    }
    wcl_i_15 = 0;
    wcl_end_23:;
  }
#pragma nounroll
  do {
    if (wcl_bound_16 == 0) {
      if (!(wcl_i_15 < wcl_id_14)) {
        wcl_bound_16 = 1;
        goto wcl_end_24;
      }
      wcl_end_24:;
    }
    wcl_t_20 = wcl_meet_5(wcl_n_12, (wcl_bound_16 != 0) * (-1), (local uint*)&wcl_ballots_18, (private uint*)&wcl_round_19);
    if (wcl_bound_16 == 0) {
      wcl_n_12 = wcl_t_20;
      wcl_i_15 = (int)((uint)wcl_i_15 + 1u);
      wcl_end_25:;
    }
    wcl_stay((local uint*)&wcl_ballots_18, (private uint*)&wcl_round_19, wcl_bound_16);
    barrier((uint)(CLK_LOCAL_MEM_FENCE));
  } while (wcl_stayed((local uint*)&wcl_ballots_18, (private uint*)&wcl_round_19));
  if (wcl_bound_16 == 1) {
    wcl_bound_16 = 0;
  }
  if (wcl_bound_16 == 0) {
    if (wcl_likely(0u < wcl_out_count_22)) {
      wcl_out_11[0] = wcl_n_12;
    }
    wcl_end_26:;
  }
}
