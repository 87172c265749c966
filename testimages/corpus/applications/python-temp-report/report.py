import csv
import os
import tempfile

with open("data/sales.csv") as source:
    total = sum(int(row["amount"]) for row in csv.DictReader(source))
with tempfile.TemporaryDirectory() as work:
    name = os.path.join(work, "report.txt")
    with open(name, "w") as out:
        out.write(f"total {total}\n")
    print(open(name).read())
