//! Code that reaches a changed definition by another name than its own.

use super::*;

/// The first file of each project has the changed line, and `LINKED` must come with it.
#[rustfmt::skip]
const PROJECTS: [&[(&str, &str)]; 12] = [
    &[("auth.ts", "export const guard = wrap(async (req) => {\n  NEW;\n});\n"),
        ("routes.ts", "import { guard } from './auth';\nGAProuter.use(guard, LINKED);\n")],
    &[("auth.js", "module.exports = function (req) {\n  NEW;\n};\n"),
        ("routes.js", "const check = require('./auth');\nGAProuter.use(check, LINKED);\n"),
        ("other.js", "const auth = require('auth');\nGAPauth(UNRELATED);\n")],
    &[("hash.ts", "export default function hash(text) {\n  NEW;\n}\n"),
        ("user.ts", "import digest from './hash';\nGAPdigest(LINKED);\n")],
    &[("rules.py", "class IsOwner(Permission):\n  def has_permission(self):\n    NEW\n"),
        ("views.py", "from rules import IsOwner\nGAPLINKED = [IsOwner]\n")],
    &[("core/UsersImpl.java", "class UsersImpl implements Users {\n  void delete() {\n    NEW();\n  }\n}\n"),
        ("web/Page.java", "class Page {\n  void post(Users users) {\n    users.delete(LINKED);\n  }\n}\n")],
    &[("web/Page.java", "import core.Users;\nclass Page {\n  void post(Users users) {\n    users.deleteUser(NEW);\n  }\n}\n"),
        ("core/Users.java", "interface Users {\n  void deleteUser(long id);\n}\n"),
        ("core/sql/Rows.java", "class Rows implements Users {\n  void deleteUser(long id) {\n    LINKED();\n  }\n}\n")],
    &[("price.go", "package shop\nfunc Price() {\n\tNEW()\n}\n"), GO_MODULE,
        ("cmd/main.go", "package main\nimport \"example.com/shop\"\nfunc main() {\n\tLINKED(shop.Price())\n}\n")],
    &[("cmd/main.go", "package main\nimport (\"log\"; \"example.com/shop\")\nfunc main() {\n\tlog.Fatal(shop.Price(NEW))\n}\n"), GO_MODULE,
        ("price.go", "package shop\nfunc Price() {\n\tLINKED()\n}\n"),
        ("internal/log/a.go", "package log\nfunc Fatal() {\n\tUNRELATED()\n}\n")],
    &[("back/cmd/main.go", "package main\nimport \"example.com/back\"\nfunc main() {\n\tback.Price(NEW)\n}\n"),
        ("back/price.go", "package back\nfunc Price() {\n\tLINKED()\n}\n")],
    &[("report.py", "def exports():\n  NEW\n"), ("page.py", "from report import exports\nGAPLINKED(exports())\n")],
    // A label or a keyword in the first column does not end a function that has no grammar.
    &[("a.cpp", "int login() {\n  LINKED();\nGAPGAPGAPretry:\nGAP  NEW();\n}\n")],
    &[("a.sql", "CREATE FUNCTION login() AS $$\nBEGIN\n  LINKED();\nGAPGAPGAPGAP  NEW();\nEND;\n")],
];
const GO_MODULE: (&str, &str) = ("go.mod", "module example.com/shop // The shop.\n");

#[test]
fn a_wrapper_a_default_export_a_framework_or_an_interface_hides_no_caller_or_callee() {
    for files in PROJECTS {
        for review in both_ways(&changed(files, |_| {}), PLAIN) {
            let finder = review.of_finder();

            assert!(finder.contains("LINKED"), "{}:\n{finder}", files[0].0);
            assert!(!review.model.saw("UNRELATED"), "{}:\n{finder}", files[0].0);
        }
    }
}

#[test]
fn a_removed_field_comes_with_its_remaining_uses() {
    for (path, class, field) in [
        ("a.py", "class Order:\n  id: int\nFIELD", "  total_cents = IntegerField()\n"),
        ("a.go", "package a\ntype Order struct {\n\tID int\nFIELD}\n", "\ttotal_cents int\n"),
        ("A.java", "class Order {\n  int id;\nFIELD}\n", "  private int total_cents;\n"),
    ] {
        let repo = Repo::new();
        repo.write("page.html", "{{ order.total_cents }} LINKED\n");
        repo.write(path, class.replace("FIELD", field)).commit("Start");
        repo.write(path, class.replace("FIELD", "")).write("b.txt", "NEW\n").commit("Change");

        assert!(
            both_ways(&repo, PLAIN).iter().all(|it| it.of_finder().contains("LINKED")),
            "{path}"
        );
    }
}
