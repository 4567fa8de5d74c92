#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
typedef uint wcl_array_15[2];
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
  wcl_bound_6 = wcl_bound_2;
  wcl_t_7 = 0;
  barrier((uint)(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE));
  if (wcl_bound_6 == 0) {
    wcl_t_7 = (int)((uint)wcl_x_1 + 1u);
    wcl_bound_6 = (-1);
    goto wcl_end_8;
    wcl_end_8:;
  }
  return wcl_t_7;
}

#undef split
kernel void split(global int* wcl_out_9, int wcl_n_10, ulong wcl_out_size_11) {
  int wcl_id_12;
  int wcl_i_13;
  volatile int wcl_bound_14;
  local wcl_array_15 wcl_ballots_16;
  uint wcl_round_17;
  int wcl_t_18;
  int wcl_t_19;
  int wcl_t_20;
  ulong wcl_out_count_21;
  uint wcl_out_count_22;
  wcl_out_count_21 = wcl_out_size_11 / 4ul;
  wcl_out_count_22 = (wcl_out_count_21 < 2147483648ul) ? (uint)wcl_out_count_21 : 2147483648u;
  wcl_bound_14 = 0;
  wcl_round_17 = 0u;
  wcl_t_18 = 0;
  wcl_t_20 = 0;
  if (wcl_bound_14 == 0) {
    wcl_id_12 = (int)get_local_id(0u);
    if (wcl_id_12 >= wcl_n_10) {
      wcl_bound_14 = (-1);
      goto wcl_end_23;
    }
    wcl_i_13 = 0;
    if (!(wcl_i_13 < wcl_id_12)) {
      wcl_bound_14 = 1;
      goto wcl_end_23;
    }
    wcl_end_23:;
  }
#pragma nounroll
  do {
    if (wcl_bound_14 == 0) {
      wcl_t_18 = wcl_n_10;
      wcl_end_24:;
    }
    wcl_t_19 = wcl_meet_5(wcl_t_18, -(wcl_bound_14 != 0), (local uint*)&wcl_ballots_16, (private uint*)&wcl_round_17);
    if (wcl_bound_14 == 0) {
      wcl_t_20 = wcl_t_19;
      wcl_n_10 = wcl_t_20;
      wcl_i_13 = (int)((uint)wcl_i_13 + 1u);
      if (!(wcl_i_13 < wcl_id_12)) {
        wcl_bound_14 = 1;
        goto wcl_end_25;
      }
      wcl_end_25:;
    }
    wcl_stay((local uint*)&wcl_ballots_16, (private uint*)&wcl_round_17, wcl_bound_14);
    barrier((uint)(CLK_LOCAL_MEM_FENCE));
  } while (wcl_stayed((local uint*)&wcl_ballots_16, (private uint*)&wcl_round_17));
  if (wcl_bound_14 == 1) {
    wcl_bound_14 = 0;
  }
  if (wcl_bound_14 == 0) {
    if (wcl_likely(0u < wcl_out_count_22)) {
      wcl_out_9[0] = wcl_n_10;
    }
    wcl_end_26:;
  }
}
