/* The records are stored as they are, with the checksum 0, which torch.save allows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

enum { STORAGES = 10, STORAGE_BYTES = 128, RECORDS = STORAGES + 1 };

struct record {
  char name[16];
  const void *data;
  size_t size;
  long offset;
};

static void put(FILE *zip, uint64_t number, size_t width) {
  fwrite(&number, width, 1, zip);
}

/* What a record's own header and its entry in the directory have in common. */
static void put_description(FILE *zip, const struct record *record) {
  put(zip, 20, 2); /* the version needed */
  put(zip, 0, 8);  /* flags, method, time and date */
  put(zip, 0, 4);  /* checksum */
  put(zip, record->size, 4);
  put(zip, record->size, 4);
  put(zip, strlen(record->name), 4); /* and no extra field */
}

uint8_t *zip_around(const uint8_t *pickle, size_t pickle_size, size_t *size) {
  static const char elements[STORAGE_BYTES] = "elements";
  struct record records[RECORDS] = {{"a/data.pkl", pickle, pickle_size, 0}};
  for (int i = 0; i < STORAGES; i++) {
    records[i + 1] = (struct record){"a/data/?", elements, sizeof elements, 0};
    records[i + 1].name[strlen("a/data/")] = (char)('0' + i);
  }

  char *bytes = NULL;
  FILE *zip = open_memstream(&bytes, size);
  if (!zip) abort();
  for (struct record *record = records; record < records + RECORDS; record++) {
    record->offset = ftell(zip);
    fputs("PK\3\4", zip);
    put_description(zip, record);
    fputs(record->name, zip);
    fwrite(record->data, 1, record->size, zip);
  }
  long directory = ftell(zip);
  for (const struct record *record = records; record < records + RECORDS; record++) {
    fputs("PK\1\2", zip);
    put(zip, 20, 2);
    put_description(zip, record);
    put(zip, 0, 6); /* comment, disk and internal attributes */
    put(zip, 0, 4); /* external attributes */
    put(zip, (uint64_t)record->offset, 4);
    fputs(record->name, zip);
  }
  long end = ftell(zip);
  fputs("PK\5\6", zip);
  put(zip, 0, 4); /* disks */
  put(zip, RECORDS, 2);
  put(zip, RECORDS, 2);
  put(zip, (uint64_t)(end - directory), 4);
  put(zip, (uint64_t)directory, 4);
  put(zip, 0, 2); /* comment */
  fclose(zip);
  return (uint8_t *)bytes;
}
