from geosearch.cli import main

main(prog_name="geosearch")
