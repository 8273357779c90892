/* Runs a script in Duktape: a queue of tasks with prototypes, closures, arrays and strings. */
#include "duktape.h"

#include "workload.h"

enum { ROUNDS = 20 };

static const char script[] =
    "function Account(name) { this.name = name; this.balance = 0; this.log = []; }\n"
    "Account.prototype.add = function (sum) { this.balance += sum; this.log.push(sum); };\n"
    "function transfer(a, b, sum) { return function () { a.add(-sum); b.add(sum); }; }\n"
    "function run(rounds) {\n"
    "  var seed = 1, hash = 0;\n"
    "  function random(n) { seed = seed * 16807 % 2147483647; return seed % n; }\n"
    "  while (rounds--) {\n"
    "    var bank = {}, tasks = [];\n"
    "    var open = function (name) { return bank[name] || (bank[name] = new Account(name)); };\n"
    "    for (var i = 0; i < 500; i++)\n"
    "      tasks.push(transfer(open('a' + random(90)), open('b' + random(90)), random(999)));\n"
    "    tasks.forEach(function (task) { task(); });\n"
    "    var report = Object.keys(bank).sort().map(function (name) {\n"
    "      return name.toUpperCase() + ':' + bank[name].log.join(',');\n"
    "    }).join(';');\n"
    "    for (i = 0; i < report.length; i++) hash = (hash * 31 + report.charCodeAt(i)) | 0;\n"
    "  }\n"
    "  return hash;\n"
    "}\n"
    "run";

int main(void) {
  duk_context *context = duk_create_heap_default();
  CHECK(context);
  duk_eval_string(context, script);
  duk_push_int(context, ROUNDS);
  duk_call(context, 1);
  printf("%08x\n", duk_get_int(context, -1));
  duk_destroy_heap(context);
  return 0;
}
