#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
typedef int wcl_array_11[2];
static inline __attribute__((always_inline)) uint wcl_raised_now(volatile global uint *stop) {
  return stop[32 * (1 + (uint)get_group_id(0) % 64)];
}
static inline __attribute__((always_inline)) int wcl_due(private int *fuel, int spent, volatile global uint *stop) {
  if ((*fuel -= spent) < 0) *fuel = stop[32] ? -1 : 100000;
  return *fuel < 0;
}
static inline __attribute__((always_inline)) void wcl_vote(local int *ballots, private int *turn, int due) {
  ballots[*turn] = due;
}
static inline __attribute__((always_inline)) int wcl_voted(local int *ballots, private int *turn) {
  *turn ^= 1;
  return ballots[*turn ^ 1];
}
static inline __attribute__((always_inline)) int wcl_blame(volatile global uint *stop, uint tag) {
  uint first = stop[0];
  stop[0] = first ? first : tag;
  return 1;
}

#undef k
kernel void k(global int* wcl_out_1, int wcl_n_2, ulong wcl_out_size_3, global uint* wcl_stop_4) {
  int wcl_sum_5;
  int wcl_round_6;
  int wcl_i_7;
  int wcl_i_8;
  int wcl_fuel_9;
  int wcl_turn_10;
  local wcl_array_11 wcl_ballots_12;
  int wcl_trips_13;
  local uint wcl_ballot_14;
  ulong wcl_out_count_15;
  uint wcl_out_count_16;
  wcl_out_count_15 = wcl_out_size_3 / 4ul;
  wcl_out_count_16 = (wcl_out_count_15 < 2147483648ul) ? (uint)wcl_out_count_15 : 2147483648u;
  wcl_ballot_14 = wcl_raised_now(wcl_stop_4);
  barrier((uint)(CLK_LOCAL_MEM_FENCE));
  if (wcl_ballot_14) {
    return;
  }
  wcl_fuel_9 = 100000;
  wcl_turn_10 = 0;
  wcl_sum_5 = 0;
  wcl_round_6 = 0;
  for (; (!((wcl_vote((local int*)&wcl_ballots_12, (private int*)&wcl_turn_10, wcl_due((private int*)&wcl_fuel_9, 44, wcl_stop_4)), barrier((uint)(CLK_LOCAL_MEM_FENCE)), wcl_voted((local int*)&wcl_ballots_12, (private int*)&wcl_turn_10)) && wcl_blame(wcl_stop_4, 5u))) && (wcl_round_6 < wcl_n_2); wcl_round_6 = (int)((uint)wcl_round_6 + 1u)) {
    wcl_i_7 = (int)get_group_id(0u);
    do {
      wcl_trips_13 = 0;
      for (; (wcl_trips_13 < 25000) & (!(!(wcl_i_7 < wcl_n_2))); (wcl_i_7 = (int)((uint)wcl_i_7 + 1u), wcl_trips_13 = wcl_trips_13 + 1)) {
        wcl_sum_5 = (int)((uint)wcl_sum_5 + (uint)wcl_i_7);
      }
    } while ((!(wcl_due((private int*)&wcl_fuel_9, wcl_trips_13 * 4, wcl_stop_4) && wcl_blame(wcl_stop_4, (wcl_trips_13 == 25000) * 4u))) && (wcl_trips_13 == 25000));
    barrier((uint)(int)(CLK_GLOBAL_MEM_FENCE));
  }
  if (wcl_raised_now(wcl_stop_4)) {
    return;
  }
  wcl_i_8 = 0;
  for (; wcl_i_8 < 4; wcl_i_8 = (int)((uint)wcl_i_8 + 1u)) {
    wcl_sum_5 = wcl_sum_5 ^ wcl_i_8;
  }
  if (0u < wcl_out_count_16) {
    wcl_out_1[0] = wcl_sum_5;
  }
}
