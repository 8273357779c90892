/* Small-integer and bit work: CRCs, 16-bit matrices, state machines, bitboards and long numbers. */
#include <string.h>

#include "workload.h"

enum { ROUNDS = 17, SIZE = 20000 };

static uint8_t bytes[SIZE];

static uint16_t crc16(uint16_t crc, uint8_t byte) {
  for (int bit = 0; bit < 8; bit++, byte >>= 1) {
    crc = (crc ^ byte) & 1 ? crc >> 1 ^ 0xa001 : crc >> 1;
  }
  return crc;
}

static uint32_t checksums(void) {
  uint32_t table[256], crc = ~0u;
  for (uint32_t i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++) {
      table[i] = table[i] >> 1 ^ (-(table[i] & 1) & 0xedb88320);
    }
  }
  uint64_t fnv = 0xcbf29ce484222325;
  for (int pass = 0; pass < 10; pass++) {
    for (int i = 0; i < SIZE; i++) {
      crc = table[(crc ^ bytes[i]) & 255] ^ crc >> 8;
    }
    for (int i = 0; i < SIZE; i++) {
      fnv = (fnv ^ bytes[i]) * 0x100000001b3;
    }
  }
  uint16_t small = 0;
  for (int i = 0; i < 3 * SIZE; i++) {
    small = crc16(small, bytes[i % SIZE]);
  }
  return crc + small + (fnv >> 32);
}

static uint32_t matrices(void) {
  static int16_t a[40 * 40], b[40 * 40];
  static int32_t c[40 * 40];
  int16_t score = 0;
  for (uint32_t n = 8; n <= 40; n += 2) {
    for (uint32_t i = 0; i < n * n; i++) {
      a[i] = bytes[i] - 100;
      b[i] += bytes[i + n];
    }
    for (uint32_t i = 0; i < n; i++) {
      for (uint32_t j = 0; j < n; j++) {
        c[i * n + j] = 0;
        for (uint32_t k = 0; k < n; k++) {
          c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
        for (uint32_t k = 0; k < n; k++) {
          int32_t product = a[k * n + i] * b[j * n + k];
          c[i * n + j] += (product >> 3 & 31) * (product >> 6 & 63);
        }
      }
    }
    for (uint32_t i = 1; i < n * n; i++) {
      score += c[i] > c[i - 1] ? 3 : c[i] & 1;
    }
  }
  return score;
}

typedef enum { START, SIGN, INTEGER, FRACTION, EXPONENT, WORD, INVALID, STATES } State;

__attribute__((noinline)) static State scan(const char **cursor, uint32_t *visits) {
  State state = START;
  for (char c; (c = **cursor) && (++*cursor, c != ',');) {
    int digit = c >= '0' && c <= '9';
    switch (state) {
      case START:
        state = digit ? INTEGER : c == '-' || c == '+' ? SIGN : c == '.' ? FRACTION : WORD;
        break;
      case SIGN:
        state = digit ? INTEGER : INVALID;
        break;
      case INTEGER:
        if (c == '.') {
          state = FRACTION;
        } else if (!digit) {
          state = INVALID;
        }
        break;
      case FRACTION:
        if (c == 'e' || c == 'E') {
          state = EXPONENT;
        } else if (!digit) {
          state = INVALID;
        }
        break;
      case EXPONENT:
        if (!digit && c != '-') {
          state = INVALID;
        }
        break;
      default:
        break;
    }
    visits[state]++;
  }
  return state;
}

static uint32_t state_machine(void) {
  static const char tokens[][9] = {"1234567,", "-12.500,", "6.02e23,",
                                   "+987654,", "unknown,", "1.5e-3x,"};
  static char text[SIZE + 1];
  for (int i = 0; i < SIZE; i += 8) {
    memcpy(text + i, tokens[bytes[i] % 6], 8);
  }
  uint32_t visits[STATES] = {0}, hash = 0;
  for (int pass = 0; pass < 20; pass++) {
    for (const char *cursor = text; *cursor;) {
      hash += scan(&cursor, visits);
    }
  }
  return hash + checksum(visits, sizeof visits);
}

static uint64_t shift(uint64_t board, int direction) {
  static const int steps[] = {1, 7, 8, 9};
  static const uint64_t west = 0xfefefefefefefefe, east = 0x7f7f7f7f7f7f7f7f;
  const uint64_t masks[] = {west, east, ~0ull, west, east, west, ~0ull, east};
  return (direction < 4 ? board << steps[direction] : board >> steps[direction - 4]) &
         masks[direction];
}

/* Searches a Reversi position and returns its best disc difference. */
static int negamax(uint64_t own, uint64_t other, int depth) {
  int best = __builtin_popcountll(own) - __builtin_popcountll(other);
  if (depth == 0) {
    return best;
  }
  uint64_t moves = 0;
  for (int direction = 0; direction < 8; direction++) {
    uint64_t run = shift(own, direction) & other;
    for (int i = 0; i < 5; i++) {
      run |= shift(run, direction) & other;
    }
    moves |= shift(run, direction) & ~(own | other);
  }
  for (best = moves ? -64 : best; moves; moves &= moves - 1) {
    uint64_t move = 1ull << __builtin_ctzll(moves), flips = 0;
    for (int direction = 0; direction < 8; direction++) {
      uint64_t run = 0, next = shift(move, direction);
      for (; next & other; next = shift(next, direction)) {
        run |= next;
      }
      if (next & own) {
        flips |= run;
      }
    }
    int score = -negamax(other ^ flips, own | flips | move, depth - 1);
    if (score > best) {
      best = score;
    }
  }
  return best;
}

static uint32_t reversi(void) { return negamax(0x0000000810000000, 0x0000001008000000, 7); }

static uint32_t factorial_digits(void) {
  uint32_t limbs[600] = {1}, hash = 0;
  int count = 1;
  for (uint32_t factor = 2; factor < 1800; factor++) {
    uint64_t carry = 0;
    for (int i = 0; i < count; i++) {
      carry += (uint64_t)limbs[i] * factor;
      limbs[i] = carry;
      carry >>= 32;
    }
    if (carry) {
      limbs[count++] = carry;
    }
  }
  while (count > 0) {
    uint64_t rest = 0;
    for (int i = count - 1; i >= 0; i--) {
      rest = rest << 32 | limbs[i];
      limbs[i] = rest / 1000000000;
      rest %= 1000000000;
    }
    count -= limbs[count - 1] == 0;
    hash = mix(hash, rest);
  }
  return hash;
}

/* Runs random instructions on an eight-register, 8-bit processor. */
static uint32_t emulate(void) {
  static struct {
    uint8_t registers[8], memory[256];
    uint16_t pc;
    unsigned carry : 1, zero : 1;
  } cpu;
  for (int i = 0; i < 15 * SIZE; i++) {
    uint8_t opcode = bytes[cpu.pc], operand = bytes[cpu.pc + 1];
    uint8_t *target = &cpu.registers[opcode & 7], source = cpu.registers[operand & 7];
    cpu.pc = (cpu.pc + 2) % (SIZE - 2);
    switch (opcode >> 5) {
      case 0:
        *target = operand;
        break;
      case 1:
        *target = cpu.memory[source];
        break;
      case 2:
        cpu.memory[operand] = *target;
        break;
      case 3: {
        int sum = *target + source + cpu.carry;
        cpu.carry = sum > 255;
        *target = sum;
        break;
      }
      case 4:
        cpu.zero = (*target ^= source) == 0;
        break;
      case 5:
        *target = *target << 1 | *target >> 7;
        break;
      case 6:
        cpu.zero = (int8_t)--*target <= 0;
        break;
      default:
        if (cpu.zero) {
          cpu.pc = (cpu.pc + operand) % (SIZE - 2);
        }
    }
  }
  return checksum(cpu.memory, sizeof cpu.memory);
}

int main(void) {
  uint32_t (*const kernels[])(void) = {checksums, matrices,         state_machine,
                                       reversi,   factorial_digits, emulate};
  uint32_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < SIZE; i++) {
      bytes[i] = next_random();
    }
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
      hash = mix(hash, kernels[i]());
    }
  }
  printf("%08x\n", hash);
  return 0;
}
