CFLAGS = -O2 -g -fno-omit-frame-pointer

all: old new

old words: words.c
	$(CC) $(CFLAGS) -o $@ words.c

new: words.c
	$(CC) $(CFLAGS) -DFINGERPRINT -o $@ words.c
