/* The guide's example: makes up a text and counts its words. Usage: words [THOUSANDS [BUCKETS]]
 * With -DFINGERPRINT it does a little more work, in one function. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline, aligned(64)))
enum { LONGEST = 16, VOCABULARY = 4096 };

struct entry {
    struct entry *next;
    long count;
    char word[LONGEST];
};

volatile uint32_t latest;

static uint32_t next_random(uint32_t state) { return state * 1664525u + 1013904223u; }

APART void make_word(char *word, uint32_t seed) {
    int length = 3 + seed % 12;
    for (int i = 0; i < length; i++) {
        seed = next_random(seed);
        word[i] = (i ? 'a' : 'A') + (seed >> 16) % 26;
    }
    word[length] = 0;
}

APART void fold_case(char *word) {
    for (; *word; word++)
        if (*word >= 'A' && *word <= 'Z') *word += 'a' - 'A';
}

APART uint32_t fingerprint(uint32_t state) {
    for (int round = 0; round < 512; round++) state = next_random(state ^ state >> 15);
    return state;
}

APART uint32_t hash(const char *word) {
    uint32_t sum = 2166136261u;
    for (; *word; word++) sum = (sum ^ (uint8_t)*word) * 16777619u;
    return sum;
}

static int is_same(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

/* Returns whether the word is new. */
APART int count_word(struct entry **bucket, const char *word) {
    for (; *bucket; bucket = &(*bucket)->next)
        if (is_same((*bucket)->word, word)) return (*bucket)->count++ == 0;
    *bucket = calloc(1, sizeof **bucket);
    if (!*bucket) exit(1);
    strcpy((*bucket)->word, word);
    return ++(*bucket)->count;
}

int main(int argc, char **argv) {
    long words = 1000 * (argc > 1 ? atol(argv[1]) : 1000), size = argc > 2 ? atol(argv[2]) : 1024, distinct = 0;
    struct entry **buckets = size > 0 ? calloc(size, sizeof *buckets) : NULL;
    if (!buckets) return 2;
    uint32_t state = 1;
    clock_t start = clock();
    for (long i = 0; i < words; i++) {
        char word[LONGEST];
        state = next_random(state);
        make_word(word, (state >> 16) % VOCABULARY);
        fold_case(word);
#ifdef FINGERPRINT
        if (i % 256 == 0) latest = fingerprint(state);
#endif
        distinct += count_word(&buckets[hash(word) % size], word);
    }
    printf("%ld distinct words, %.0f words/s\n", distinct, words / ((double)(clock() - start + 1) / CLOCKS_PER_SEC));
}
