"""Cut a pytest module, read from stdin, into one small module for each of its tests.

Prints JSON. Its "tests" are {"name", "source", "strings"}, in the module's order. Each holds
one test and what that test refers to, so it gives no other test away. Its "helpers" are the
module without any test. The module is parsed and never run.
"""

import ast
import json
import sys
from collections.abc import Iterator


def is_test(node: ast.AST) -> bool:
    return isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name.startswith("test")


def is_test_class(node: ast.AST) -> bool:
    return isinstance(node, ast.ClassDef) and node.name.startswith("Test")


def defined(node: ast.stmt) -> "set[str]":
    """Name what a statement defines; nothing, if every slice must have it."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        # Such a fixture is used without being named, or under another name.
        settings = {k.arg for d in node.decorator_list if isinstance(d, ast.Call) for k in d.keywords}
        implicit = settings & {"autouse", "name"} or node.name.startswith(("pytest_", "setup", "teardown"))
        return set() if implicit else {node.name}
    if isinstance(node, (ast.Assign, ast.AnnAssign)):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)} - {"pytestmark"}
    return set()


def mentioned(node: ast.AST) -> Iterator[str]:
    """List the names that a node may refer to. Arguments and strings can name fixtures."""
    for child in ast.walk(node):
        if isinstance(child, ast.Name):
            yield child.id
        elif isinstance(child, ast.arg):
            yield child.arg
        elif isinstance(child, ast.Constant) and isinstance(child.value, str):
            yield child.value


def strings(source: str) -> "list[str]":
    """List the strings in a module that could be the name of a file, or end with one."""
    constants = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    return sorted({text.rpartition("/")[2] for text in constants if isinstance(text, str) and len(text) < 256})


def first_line(node: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return min([node.lineno] + [decorator.lineno for decorator in decorators])


def cut(lines: "list[str]", module: ast.Module, test: ast.stmt, owner: "ast.ClassDef | None") -> str:
    members = [m for m in owner.body if m is test or not is_test(m)] if owner else [test]
    others = [s for s in module.body if s is not owner and not is_test(s) and not is_test_class(s)]
    kept = {s for s in others if not defined(s)}
    pending: list[ast.AST] = [*members, *kept, *(owner.bases + owner.decorator_list if owner else [])]
    while pending:
        names = set(mentioned(pending.pop()))
        needed = [s for s in others if s not in kept and defined(s) & names]
        kept.update(needed)
        pending += needed

    def text(node: ast.stmt) -> str:
        gap = "\n\n" if hasattr(node, "decorator_list") else ""
        return gap + "".join(lines[first_line(node) - 1 : node.end_lineno])

    # The comments at the top hold the benchmark's canary, which must stay with its text.
    parts = lines[: first_line(module.body[0]) - 1]
    for node in module.body:
        if owner and node is owner:
            parts += ["\n\n", *lines[first_line(owner) - 1 : first_line(owner.body[0]) - 1], *map(text, members)]
        elif node is test or node in kept:
            parts.append(text(node))
    return "".join(parts)


def without_tests(lines: "list[str]", module: ast.Module) -> str:
    tests = [node for node in module.body if is_test(node) or is_test_class(node)]
    dropped = {n for node in tests for n in range(first_line(node), (node.end_lineno or 0) + 1)}
    return "".join(line for number, line in enumerate(lines, 1) if number not in dropped).rstrip() + "\n"


def main() -> None:
    source = sys.stdin.buffer.read().decode()
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        sys.exit(f"line {error.lineno}: {error.msg}")
    lines = [line + "\n" for line in source.split("\n")]
    slices = []
    for node in module.body:
        owner = node if isinstance(node, ast.ClassDef) and is_test_class(node) else None
        for test in owner.body if owner else [node]:
            if isinstance(test, (ast.FunctionDef, ast.AsyncFunctionDef)) and is_test(test):
                name = f"{owner.name}::{test.name}" if owner else test.name
                piece = cut(lines, module, test, owner)
                slices.append({"name": name, "source": piece, "strings": strings(piece)})
    json.dump({"tests": slices, "helpers": without_tests(lines, module)}, sys.stdout)


main()
