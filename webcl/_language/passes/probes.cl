// The kernel's side of WEBCL_DEBUG. report.py describes the buffer, and probes.py defines the names of its parts.
//
// Two accesses race if they are by different work-items, are not both reads or both atomics, and no barrier of a
// common group lies between them. Stores that all have one value are let pass.
//
// A tag names an access in one word: its count of barriers, its work-item, and its site's mark, which is never 0.
// For each kind of access, a cell keeps the first tag and the first by somebody else. So whoever comes later can
// find an access that is not its own, if there has been one. An access adds its tag before it looks at the others,
// so of two that come at once, at least one sees the other. Only 32-bit atomics are used, and nothing ever waits.
//
// Nothing here asks for a work-item's ids: some drivers inline whatever does, and then take minutes to build.

#define WCL_PROBE __attribute__((noinline))
#define WCL_HEADER(name) report[WCL_TABLE_WORDS + WCL_HEADER_##name]
#define WCL_STATE global uint *report, private uint *me
// The counts of barriers that `me` has passed: of any, and of those that order local and global memory.
// The last count also has those at which it was masked off.
enum { WCL_X, WCL_Y, WCL_Z, WCL_ITEM, WCL_FIRST, WCL_GROUP, WCL_GROUP_SIZE, WCL_PASSED, WCL_LOCAL, WCL_GLOBAL, WCL_MET };
// The words that follow the pair of tags for writes: the first value stored, and the first tag to store another.
enum { WCL_FIRST_VALUE = 2, WCL_DISSENT };
// Of a stamp, which says that a work-item is at a barrier. The rest count the barriers that it has reached.
#define WCL_SITE_BITS 24

WCL_PROBE void wcl_start(WCL_STATE, uint x, uint y, uint z, uint width, uint height, uint depth) {
  uint id[3] = {x, y, z}, side[3] = {width, height, depth}, size = width * height * depth, within = 0;
  ulong group = 0;
  for (int axis = 2; axis >= 0; axis--) {
    uint along = id[axis] - (&WCL_HEADER(OFFSET))[axis];
    group = group * (((&WCL_HEADER(SIZE))[axis] - 1) / side[axis] + 1) + along / side[axis];
    within = within * side[axis] + along % side[axis];
    me[WCL_X + axis] = id[axis];
  }
  // Groups too far on to be numbered are past every limit.
  me[WCL_GROUP] = min(group, (ulong)(UINT_MAX / size - 1));
  me[WCL_FIRST] = me[WCL_GROUP] * size;
  me[WCL_ITEM] = me[WCL_FIRST] + within;
  me[WCL_GROUP_SIZE] = size;
  me[WCL_PASSED] = me[WCL_LOCAL] = me[WCL_GLOBAL] = me[WCL_MET] = 0;
  if (me[WCL_ITEM] == 0)
    for (int axis = 0; axis < 3; axis++) (&WCL_HEADER(GROUP_SIZE))[axis] = side[axis];
}

// Faults at one site with the same problem and `variety` share a slot.
static void wcl_fault(WCL_STATE, uint problem, uint site, uint variety, long index, uint4 details) {
  wcl_record(report, problem, site, variety, index, details, me[WCL_X], me[WCL_Y], me[WCL_Z]);
}

WCL_PROBE void wcl_fault_if(WCL_STATE, int wrong, uint problem, uint site, long index) {
  if (wrong) wcl_fault(report, me, problem, site, 0, index, (uint4)(0));
}

// Who counts as one owner in a cell: `count` work-items from `first`. `age` masks a tag's count of barriers.
typedef struct { uint first, count, age, mark_bits; } wcl_scope;

static int wcl_is_current(uint tag, uint now, uint age) { return tag && !((tag ^ now) & age); }

static int wcl_is_foreign(uint tag, uint now, private wcl_scope *scope) {
  return wcl_is_current(tag, now, scope->age) && ((tag & ~scope->age) >> scope->mark_bits) - scope->first >= scope->count;
}

// Puts a tag in a word unless a current one is there, and gives the one that stays.
static uint wcl_claim(volatile global uint *word, uint tag, uint age) {
  uint seen = *word;
  if (wcl_is_current(seen, tag, age)) return seen;
  uint before = atomic_cmpxchg(word, seen, tag);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  return before == seen ? tag : before;
}

// One of a pair of tags that is current and somebody else's, or 0.
static uint wcl_other(volatile global uint *pair, uint now, private wcl_scope *scope) {
  uint first = pair[0];
  if (!wcl_is_current(first, now, scope->age)) return 0;
  if (wcl_is_foreign(first, now, scope)) return first;
  uint second = pair[1];
  return wcl_is_foreign(second, now, scope) ? second : 0;
}

static uint wcl_words_before(uint kinds, uint kind) {
  kinds &= kind - 1;
  return (kinds & WCL_READ ? 2 : 0) + (kinds & WCL_WRITE ? 4 : 0) + (kinds & WCL_ATOMIC ? 2 : 0);
}

// What stands for the bytes that a write stores. Like a tag, it has a count of barriers and is never 0.
// A remainder keeps apart two common integers that are close, where some of their bits might not.
static uint wcl_value(uint hash, uint now, uint age) { return now | (1 + hash % ~age); }

// Reads and the other kinds count different barriers: `now.x` and `now.y`.
static void wcl_enter(volatile global uint *cell, uint kinds, uint kind, uint tag, uint hash, uint2 now,
                      private wcl_scope *scope) {
  volatile global uint *pair = cell + wcl_words_before(kinds, kind);
  uint age = scope->age, value = wcl_value(hash, now.y, age);
  tag |= kind == WCL_READ ? now.x : now.y;
  if (wcl_is_foreign(wcl_claim(pair, tag, age), tag, scope)) wcl_claim(pair + 1, tag, age);
  if (kind != WCL_WRITE) return;
  uint held = wcl_claim(pair + WCL_FIRST_VALUE, value, age);
  if (held != value && wcl_is_current(held, value, age)) wcl_claim(pair + WCL_DISSENT, tag, age);
}

// The tag of an access that races with this one, or 0, and the bits that describe the race.
static uint2 wcl_rival(volatile global uint *cell, uint kinds, uint kind, uint hash, uint2 now, private wcl_scope *scope) {
  volatile global uint *writes = cell + wcl_words_before(kinds, WCL_WRITE);
  uint writer = kinds & WCL_WRITE ? wcl_other(writes, now.y, scope) : 0, other;
  uint bits = kind | (writer && kind == WCL_WRITE) << WCL_BOTH_WRITE;
  if (writer && kind == WCL_WRITE) {
    uint dissent = writes[WCL_DISSENT], agrees = writes[WCL_FIRST_VALUE] == wcl_value(hash, now.y, scope->age);
    if (!wcl_is_current(dissent, now.y, scope->age)) writer = 0;
    else if (agrees && wcl_is_foreign(dissent, now.y, scope)) writer = dissent;
  }
  if (writer) return (uint2)(writer, bits | WCL_WRITE << WCL_OTHER_KIND);
  if (kinds & ~kind & WCL_ATOMIC && (other = wcl_other(cell + wcl_words_before(kinds, WCL_ATOMIC), now.y, scope)))
    return (uint2)(other, bits | WCL_ATOMIC << WCL_OTHER_KIND);
  if (kinds & ~kind & WCL_READ && (other = wcl_other(cell, now.x, scope)))
    return (uint2)(other, bits | WCL_READ << WCL_OTHER_KIND);
  return (uint2)(0);
}

// Of one word, it is that word plus a constant, so that it wraps far from any common value.
static uint wcl_hash(private uchar *bytes, uint count) {
  uint hash = 1;
  for (uint i = 0; i < count; i++) hash = (i % 4 ? hash : hash * 0x9e3779b9u) + ((uint)bytes[i] << i % 4 * 8);
  return hash;
}

static void wcl_raise_to(volatile global uint *word, uint least) {
  if (*word < least) atomic_max(word, least);
}

// An access of `width` bytes at `offset`, which is in bounds. If it is a write, `value` has the bytes.
WCL_PROBE void wcl_access(WCL_STATE, uint kind, uint site, uint mark, uint object, ulong offset, uint width, private uchar *value) {
  if (!object) return;
  global uint *row = &WCL_HEADER(ROWS) + (object - 1) * WCL_ROW_WORDS;
  uint is_buffer = row[WCL_ROW_EXTENTS] != 0, kinds = row[WCL_ROW_KINDS], grain_bits = row[WCL_ROW_GRAIN_BITS];
  if (is_buffer) {
    global uint *extent = report + row[WCL_ROW_EXTENTS] + me[WCL_GROUP] % WCL_STRIPES * WCL_STRIPE_WORDS + (kind & ~1u);
    wcl_raise_to(extent, ~(uint)min(offset, (ulong)UINT_MAX));
    wcl_raise_to(extent + 1, min(offset + width, (ulong)UINT_MAX));
    if (row[WCL_ROW_FORBIDDEN] & kind) {
      uint problem = row[WCL_ROW_FORBIDDEN] & WCL_WRITE ? WCL_READ_ONLY : WCL_WRITE_ONLY;
      wcl_fault(report, me, problem, site, object, offset, (uint4)(object, 0, 0, 0));
    }
  }
  if (!(kinds & kind) || me[WCL_ITEM] >= WCL_HEADER(ITEMS) || (!is_buffer && me[WCL_GROUP] >= row[WCL_ROW_GROUPS])) return;

  // A buffer has a wide cell, whose owners are groups if they have barriers. Within a group a narrow one serves.
  uint mark_bits = WCL_HEADER(MARK_BITS), tag_bits = WCL_HEADER(TAG_BITS), within = me[WCL_ITEM] - me[WCL_FIRST];
  uint by_group = WCL_HEADER(HAS_BARRIERS), has_narrow = by_group || !is_buffer, words = wcl_words_before(kinds, 2 * WCL_ATOMIC);
  uint cell_words = (is_buffer + has_narrow) * words;
  wcl_scope wide = {me[by_group ? WCL_FIRST : WCL_ITEM], by_group ? me[WCL_GROUP_SIZE] : 1, 0, mark_bits};
  wcl_scope narrow = {within, 1, UINT_MAX << tag_bits, mark_bits};
  // A read has ended by any barrier. A write is seen only after one that orders its memory.
  uint2 now = (uint2)(me[WCL_PASSED], me[is_buffer ? WCL_GLOBAL : WCL_LOCAL]) << tag_bits;
  if (me[WCL_PASSED] >> (32 - tag_bits)) {
    has_narrow = 0;
    WCL_HEADER(TOO_MANY_BARRIERS) = 1;
  }
  global uint *shadow = report + row[WCL_ROW_SHADOW] + me[WCL_GROUP] * row[WCL_ROW_GROUP_WORDS];

  for (uint at = 0; at < width; at += 1u << grain_bits) {
    global uint *cell = shadow + ((offset + at) >> grain_bits) * cell_words, *narrow_cell = cell + is_buffer * words;
    uint hash = kind == WCL_WRITE ? wcl_hash(value + at, min(1u << grain_bits, width - at)) : 0;
    if (is_buffer) wcl_enter(cell, kinds, kind, me[WCL_ITEM] << mark_bits | mark, hash, (uint2)(0), &wide);
    if (has_narrow) wcl_enter(narrow_cell, kinds, kind, within << mark_bits | mark, hash, now, &narrow);
    // A narrow tag does not name its group. But if it is another group's, the wide cell has that one by now.
    uint2 near = has_narrow ? wcl_rival(narrow_cell, kinds, kind, hash, now, &narrow) : (uint2)(0);
    uint2 far = is_buffer ? wcl_rival(cell, kinds, kind, hash, (uint2)(0), &wide) : (uint2)(0);
    if (near.x | far.x) {
      uint item = far.x ? far.x >> mark_bits : me[WCL_FIRST] + ((near.x & ~narrow.age) >> mark_bits);
      uint other_mark = (far.x ? far.x : near.x) & ~(UINT_MAX << mark_bits);
      uint bits = (far.x ? far.y : near.y) | (item - me[WCL_FIRST] >= me[WCL_GROUP_SIZE]) << WCL_BETWEEN_GROUPS;
      uint variety = (other_mark << 8 | bits) + (object << 24);
      wcl_fault(report, me, WCL_RACE, site, variety, offset + at, (uint4)(object, item, other_mark, bits));
    }
  }
}

// Before a barrier each work-item says that it is there, and afterwards it looks whether the next one was.
// Two words take turns, since that one may have reached another barrier by then.
static volatile global uint *wcl_arrival(WCL_STATE, uint item) {
  return report + WCL_HEADER(ARRIVALS) + 2 * item + me[WCL_MET] % 2;
}

static int wcl_has_arrivals(WCL_STATE) { return me[WCL_FIRST] + me[WCL_GROUP_SIZE] <= WCL_HEADER(ARRIVAL_ITEMS); }

static uint wcl_stamp(private uint *me, uint site) { return me[WCL_MET] << WCL_SITE_BITS ^ (site + 1); }

WCL_PROBE void wcl_arrive(WCL_STATE, uint site, uint flags) {
  me[WCL_MET]++;
  me[WCL_PASSED]++;
  me[WCL_LOCAL] += (flags & CLK_LOCAL_MEM_FENCE) != 0;
  me[WCL_GLOBAL] += (flags & CLK_GLOBAL_MEM_FENCE) != 0;
  if (wcl_has_arrivals(report, me)) *wcl_arrival(report, me, me[WCL_ITEM]) = wcl_stamp(me, site);
}

// A work-item that is masked off leaves no stamp, but keeps count, so that no later barrier gets the blame.
WCL_PROBE void wcl_pass_by(WCL_STATE, int bound) { me[WCL_MET] += bound != 0; }

WCL_PROBE void wcl_depart(WCL_STATE, uint site) {
  uint next = me[WCL_FIRST] + (me[WCL_ITEM] - me[WCL_FIRST] + 1) % me[WCL_GROUP_SIZE];
  if (wcl_has_arrivals(report, me) && *wcl_arrival(report, me, next) != wcl_stamp(me, site))
    wcl_fault(report, me, WCL_DIVERGENCE, site, 0, 0, (uint4)(next, 0, 0, 0));
}

// The place for the values of a call of printf, or 0 if there is no room.
WCL_PROBE uint wcl_begin_print(WCL_STATE, uint site, uint values) {
  volatile global uint *used = &WCL_HEADER(PRINTED);
  uint words = WCL_HEADING_WORDS + 2 * values, room = WCL_HEADER(PRINT_END) - WCL_HEADER(PRINT_START);
  uint start = *used > room ? room : atomic_add(used, words);
  if (start + words > room) {
    atomic_inc(&WCL_HEADER(UNPRINTED));
    return 0;
  }
  start += WCL_HEADER(PRINT_START);
  report[start] = site + 1;
  for (int axis = 0; axis < 3; axis++) report[start + 1 + axis] = me[WCL_X + axis];
  return start + WCL_HEADING_WORDS;
}

WCL_PROBE void wcl_print(WCL_STATE, uint place, uint position, ulong bits) {
  if (place) {
    report[place + 2 * position] = bits;
    report[place + 2 * position + 1] = bits >> 32;
  }
}
