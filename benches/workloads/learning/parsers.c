/* Parses XML with Expat and JSON with Tree-sitter, and searches text with PCRE2. */
#include <string.h>

#include "expat.h"
#include "pcre2.h"
#include "tree_sitter/api.h"
#include "workload.h"

enum { RECORDS = 2000 };

const TSLanguage *tree_sitter_json(void);

static char words[RECORDS * 60], document[RECORDS * 200];

/* Fills `document` with records, whose format takes a number, some words and another number. */
static int generate(const char *head, const char *record, const char *tail) {
  int size = sprintf(document, "%s", head);
  for (int i = 0; i < RECORDS; i++) {
    char name[41] = {0};
    memcpy(name, words + i * 40, 10 + i % 30);
    size += sprintf(document + size, record, i, name, next_random() % 10000);
  }
  return size + sprintf(document + size, "%s", tail);
}

static void on_element(void *state, const char *name, const char **attributes) {
  uint32_t *hash = state;
  *hash = mix(*hash, strlen(name));
  for (; *attributes; attributes++) {
    *hash = mix(*hash, strlen(*attributes));
  }
}

static uint32_t parse_xml(void) {
  int size = generate(
      "<list>",
      "<item id='%d' kind=\"a&amp;b\">\n <name>%s</name><!-- note --><price value='%u'/></item>",
      "</list>");
  uint32_t hash = 0;
  for (int i = 0; i < 15; i++) {
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetHashSalt(parser, 1);
    XML_SetUserData(parser, &hash);
    XML_SetStartElementHandler(parser, on_element);
    CHECK(XML_Parse(parser, document, size, 1) == XML_STATUS_OK);
    XML_ParserFree(parser);
  }
  return hash;
}

static uint32_t walk(TSTreeCursor *cursor) {
  TSNode node = ts_tree_cursor_current_node(cursor);
  uint32_t hash = mix(ts_node_symbol(node), ts_node_end_byte(node));
  if (ts_tree_cursor_goto_first_child(cursor)) {
    do {
      hash = mix(hash, walk(cursor));
    } while (ts_tree_cursor_goto_next_sibling(cursor));
    ts_tree_cursor_goto_parent(cursor);
  }
  return hash;
}

static uint32_t parse_json(void) {
  int size =
      generate("[", "{\"id\": %d, \"name\": \"%s\", \"tags\": [%u.5, true, {}]},\n", "null]");
  TSParser *parser = ts_parser_new();
  CHECK(ts_parser_set_language(parser, tree_sitter_json()));
  TSTree *tree = ts_parser_parse_string(parser, NULL, document, size);
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  uint32_t hash = walk(&cursor);
  ts_tree_cursor_delete(&cursor);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
  return hash;
}

static uint32_t search(const char *pattern) {
  int error;
  PCRE2_SIZE offset;
  pcre2_code *code =
      pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
  CHECK(code);
  pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
  uint32_t count = 0;
  for (offset = 0; pcre2_match(code, (PCRE2_SPTR)words, sizeof words, offset, 0, match, NULL) > 0;
       count++) {
    offset = pcre2_get_ovector_pointer(match)[1];
  }
  pcre2_match_data_free(match);
  pcre2_code_free(code);
  return count;
}

int main(void) {
  generate_text(words, sizeof words);
  printf("xml %08x\n", parse_xml());
  printf("json %08x\n", parse_json());
  printf("matches %u %u %u\n", search("\\b(\\w)\\w*\\1\\b"), search("(?i)[a-m]+(AB|CD|X.?Y)"),
         search("(\\w+) (?=[aeiou])\\w{3,5}? "));
  return 0;
}
