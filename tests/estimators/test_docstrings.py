import doctest
import re

from estimators.tables import all_estimators, table, target_for


@all_estimators
def test_help_lists_every_parameter_and_attribute_and_its_example_runs(make):
    model, (X, y) = make(4), table(40)
    text = type(model).__doc__
    parameters, attributes = (re.findall(r"^(\w+) : ", part, re.M) for part in text.split("\nAttributes\n"))
    assert sorted(parameters) == sorted(model.get_params())
    model.fit(X, target_for(model, y))
    fitted = {name for name in dir(model) if re.fullmatch(r"[a-z]\w*_", name)}
    assert set(attributes) == fitted | {"feature_names_in_"}
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "", "", 0))
    assert attempted > failed == 0
