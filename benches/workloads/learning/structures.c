/* Pointer chasing and malloc: search trees, hash tables, lists, graph search and union-find. */
#include <string.h>

#include "workload.h"

enum { ROUNDS = 6, COUNT = 30000 };

typedef struct Node {
  struct Node *left, *right;
  int key, height;
} Node;

typedef struct Link {
  struct Link *next;
  uint32_t key, value;
} Link;

static void *allocate(size_t size) {
  void *block = calloc(1, size);
  CHECK(block);
  return block;
}

static int height(const Node *node) { return node ? node->height : 0; }

static Node *measure(Node *node) {
  int left = height(node->left), right = height(node->right);
  node->height = 1 + (left > right ? left : right);
  return node;
}

static Node *rotate_left(Node *node) {
  Node *top = node->right;
  node->right = top->left;
  top->left = measure(node);
  return measure(top);
}

static Node *rotate_right(Node *node) {
  Node *top = node->left;
  node->left = top->right;
  top->right = measure(node);
  return measure(top);
}

static Node *insert(Node *node, int key) {
  if (!node) {
    node = allocate(sizeof *node);
    node->key = key;
  } else if (key < node->key) {
    node->left = insert(node->left, key);
  } else if (key > node->key) {
    node->right = insert(node->right, key);
  }
  int balance = height(node->left) - height(node->right);
  if (balance > 1) {
    if (key > node->left->key) {
      node->left = rotate_left(node->left);
    }
    return rotate_right(node);
  }
  if (balance < -1) {
    if (key < node->right->key) {
      node->right = rotate_right(node->right);
    }
    return rotate_left(node);
  }
  return measure(node);
}

static uint32_t release(Node *node) {
  if (!node) {
    return 0;
  }
  uint32_t hash = mix(release(node->left), node->key) + release(node->right);
  free(node);
  return hash;
}

static uint32_t avl_tree(void) {
  Node *root = NULL;
  for (int i = 0; i < COUNT; i++) {
    root = insert(root, next_random() % COUNT);
  }
  uint32_t found = 0;
  for (int i = 0; i < 2 * COUNT; i++) {
    int key = next_random() % COUNT;
    const Node *node = root;
    while (node && node->key != key) {
      node = key < node->key ? node->left : node->right;
    }
    found += node != NULL;
  }
  return mix(found, release(root));
}

static Link *push(Link *next, uint32_t key) {
  Link *link = malloc(sizeof *link);
  CHECK(link);
  *link = (Link){next, key, 0};
  return link;
}

static uint32_t drain(Link *list) {
  uint32_t hash = 0;
  while (list) {
    Link *next = list->next;
    hash = mix(hash, list->key + list->value);
    free(list);
    list = next;
  }
  return hash;
}

static uint32_t hash_tables(void) {
  enum { BUCKETS = 4093, SLOTS = 1 << 15 };
  Link *buckets[BUCKETS] = {0};
  uint64_t *slots = allocate(SLOTS * sizeof *slots);
  uint32_t hash = 0;
  for (int i = 0; i < 10 * COUNT; i++) {
    uint32_t key = 1 + next_random() % 24000;
    Link **link = &buckets[key % BUCKETS];
    while (*link && (*link)->key != key) {
      link = &(*link)->next;
    }
    if (!*link) {
      *link = push(NULL, key);
    }
    (*link)->value++;

    uint64_t wide = (uint64_t)key * key * 0x9e3779b97f4a7c15;
    size_t slot = (wide ^ wide >> 32) & (SLOTS - 1);
    while (slots[slot] && slots[slot] != wide) {
      slot = (slot + 1) & (SLOTS - 1);
    }
    slots[slot] = wide;
    hash += slot;
  }
  for (int i = 0; i < BUCKETS; i++) {
    hash += drain(buckets[i]);
  }
  free(slots);
  return hash;
}

static Link *sort_list(Link *list) {
  if (!list || !list->next) {
    return list;
  }
  Link *slow = list;
  for (Link *fast = list->next; fast && fast->next; fast = fast->next->next) {
    slow = slow->next;
  }
  Link *second = sort_list(slow->next);
  slow->next = NULL;
  Link *first = sort_list(list), **tail = &list;
  while (first && second) {
    Link **least = first->key <= second->key ? &first : &second;
    *tail = *least;
    tail = &(*least)->next;
    *least = *tail;
  }
  *tail = first ? first : second;
  return list;
}

static uint32_t lists(void) {
  Link *list = NULL;
  for (int i = 0; i < COUNT; i++) {
    list = push(list, next_random());
  }
  list = sort_list(list);
  for (int i = 0; i < 30; i++) {
    Link *reversed = NULL;
    for (Link *next; list; list = next) {
      next = list->next;
      list->next = reversed;
      reversed = list;
    }
    list = reversed;
  }
  return drain(list);
}

static int find_root(int *parent, int i) {
  while (parent[i] != i) {
    i = parent[i] = parent[parent[i]];
  }
  return i;
}

static uint32_t graph(void) {
  static Link *edges[COUNT];
  static int parent[COUNT], depth[COUNT], queue[COUNT];
  for (int i = 0; i < COUNT; i++) {
    parent[i] = i;
  }
  for (int i = 0; i < 3 * COUNT; i++) {
    int from = next_random() % COUNT, to = next_random() % COUNT;
    edges[from] = push(edges[from], to);
    int root = find_root(parent, from);
    parent[root] = find_root(parent, to);
  }
  uint32_t hash = find_root(parent, 0);
  for (int source = 0; source < 10; source++) {
    memset(depth, -1, sizeof depth);
    queue[0] = source;
    depth[source] = 0;
    for (int head = 0, tail = 1; head < tail; head++) {
      for (const Link *edge = edges[queue[head]]; edge; edge = edge->next) {
        if (depth[edge->key] < 0) {
          hash += depth[edge->key] = depth[queue[head]] + 1;
          queue[tail++] = edge->key;
        }
      }
    }
  }
  for (int i = 0; i < COUNT; i++) {
    hash += drain(edges[i]);
  }
  memset(edges, 0, sizeof edges);
  return hash;
}

static uint32_t churn(void) {
  enum { BLOCKS = 2000 };
  uint8_t *blocks[BLOCKS] = {0};
  uint32_t hash = 0;
  for (int i = 0; i < 4 * COUNT; i++) {
    uint8_t **block = &blocks[next_random() % BLOCKS];
    if (*block && i % 3) {
      hash += **block;
      free(*block);
      *block = NULL;
    } else {
      CHECK(*block = realloc(*block, 1 + next_random() % (16 << i % 8)));
      **block = i;
    }
  }
  for (int i = 0; i < BLOCKS; i++) {
    free(blocks[i]);
  }
  return hash;
}

int main(void) {
  uint32_t (*const kernels[])(void) = {avl_tree, hash_tables, lists, graph, churn};
  uint32_t hash = 0;
  for (int round = 0; round < ROUNDS; round++) {
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
      hash = mix(hash, kernels[i]());
    }
  }
  printf("%08x\n", hash);
  return 0;
}
