import configparser
import os

PATH = os.environ.get("BILLING_SETTINGS", "/etc/billing/settings.ini")


def load():
    parser = configparser.ConfigParser()
    with open(PATH) as source:
        parser.read_file(source)
    return parser
