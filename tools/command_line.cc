#include "command_line.h"

#include <iostream>
#include <map>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "commands/commands.h"
#include "formats/numbers.h"
#include "shell/terminal.h"
#include <CLI/CLI.hpp>

namespace tenwire::tool {
namespace {

using Command = absl::Status (*)(const Arguments&);

// CLI11 would take -1 for the largest number, and 010 for 8.
CLI::Validator WholeNumber() {
  const auto check = [](std::string& text) {
    text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
    return text.find_first_not_of("0123456789") == std::string::npos && text.size() < 20
               ? ""
               : "must be a number from 0 to 10^19";
  };
  return {check, ""};
}

CLI::Option* TakeSize(CLI::Option* option) {
  return option
      ->check(CLI::Validator(
          [](const std::string& size) { return size == "0" ? "must not be 0" : ""; }, ""))
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->type_name("SIZE");
}

NamedType ParseType(const std::string& word) {
  using Use = NamedType::Use;
  const std::map<std::string, NamedType> words = {{"text", {}},
                                                  {"string", {}},
                                                  {"bytes", {Use::kBytes}},
                                                  {"file", {Use::kFile}},
                                                  {"tensor", {Use::kTensor}},
                                                  {"skip", {Use::kSkip}},
                                                  {"int", {Use::kValues, DType::kInt64}},
                                                  {"float", {Use::kValues, DType::kFloat}}};
  if (const auto found = words.find(absl::AsciiStrToLower(word)); found != words.end())
    return found->second;
  if (const absl::StatusOr<DType> dtype = DTypeFromName(word); dtype.ok() && HoldsNumbers(*dtype))
    return {Use::kValues, *dtype};
  throw CLI::ValidationError("--type", Quoted(word) +
                                           " is not int64, float32, float64, another plain type of "
                                           "number, text, bytes, file, tensor or skip");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tenwire " TENWIRE_VERSION);
    app_.footer(
        "A file named - is standard input or output.\n"
        "Exit status: 0 done, 1 bad data or a failed read or write, 2 bad usage.");

    AddWrite();
    AddCat();
    AddSchema();
    AddExtract();
    AddConvert();
    AddTensorCommands();
    AddFileCommands();
    app_.require_subcommand(0, 1);
  }

  std::variant<Invocation, int> Parse(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      SettleWriteOptions();
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      Tell(Bad(error.what(), "; see --help"));
      return kBadUsage;
    }
    if (command_ != nullptr) return Invocation{command_, arguments_};
    std::cerr << app_.help();
    return kBadUsage;
  }

 private:
  void AddWrite() {
    CLI::App& write =
        Add("write", Write, "Write arrays, CSV or JSON Lines to TFRecord files",
            "tenwire write -o train.tfrecord table.csv\n"
            "  tenwire write -o train.tfrecord labels.csv --type image=file\n"
            "  tenwire write -o train.tfrecord image=x.npy label=y.npy\n"
            "  tenwire write -o model.tfrecord --whole model.safetensors\n"
            "  tenwire write -o train --shards 8 --suffix .tfrecord.gz --split images.npy");
    AddInputs(write,
              "Files or folders of .npy, .npz, .safetensors, CSV or JSON Lines; or NAME=FILE.npy");
    AddRecordOutput(write);
    const std::map<std::string, Format> formats = {
        {"npy", Format::kNpy}, {"npz", Format::kNpz}, {"safetensors", Format::kSafetensors},
        {"csv", Format::kCsv}, {"tsv", Format::kCsv}, {"jsonl", Format::kJsonLines}};
    write
        .add_option_function<std::string>(
            "--format",
            [this, formats](const std::string& name) {
              arguments_.format = formats.at(name);
              if (name == "tsv" && !arguments_.csv.delimiter) arguments_.csv.delimiter = '\t';
            },
            "Default: by each file's name, or else its first bytes")
        ->transform(CLI::IsMember(formats, CLI::ignore_case));
    const auto take_types = [this](const std::vector<std::string>& settings) {
      for (const std::string& setting : settings) {
        const size_t equals = setting.rfind('=');
        if (equals == std::string::npos) throw CLI::ValidationError("--type", "takes NAME=TYPE");
        arguments_.types[setting.substr(0, equals)] = ParseType(setting.substr(equals + 1));
      }
    };
    write
        .add_option_function<std::vector<std::string>>(
            "--type", take_types,
            "Set a column's type: int64, float32, float64, text, bytes, file, tensor or skip")
        ->type_name("NAME=TYPE")
        ->allow_extra_args(false);
    write
        .add_option("--missing", arguments_.missing,
                    "A value that stands for a missing feature, such as NA")
        ->allow_extra_args(false);
    CLI::Option* split =
        write.add_flag("--split", arguments_.split,
                       "Write a TensorProto for each slice of the first axis, not for each array");
    write
        .add_flag("--whole", arguments_.whole,
                  "Write one Example with a tensor for each array, not one for each row")
        ->excludes(split);
    AddDType(write, kReinterpret);
    AddCsvOptions(*write.add_option_group("CSV"));
  }

  void AddCsvOptions(CLI::App& group) {
    CsvOptions& csv = arguments_.csv;
    const auto take_delimiter = [&csv](const std::string& text) {
      const bool tab = text == "tab" || text == "\\t";
      if (!tab && (text.size() != 1 || text.find_first_of("\"\r\n") == 0))
        throw CLI::ValidationError("--delimiter", "takes one letter, or tab");
      csv.delimiter = tab ? '\t' : text[0];
    };
    group
        .add_option_function<std::string>("--delimiter", take_delimiter,
                                          "Default: whichever of , ; | and tab fits the rows")
        ->type_name("LETTER");
    group
        .add_option("--header-line", csv.header_line,
                    "The line, from 1, that names the columns; those above it are left out")
        ->transform(WholeNumber())
        ->check(CLI::PositiveNumber.description(""));
    group
        .add_option("--columns", csv.columns,
                    "Name the columns of a file with no header, or with --header-line, rename them")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B");
    group.add_flag_function(
        "--quotes,!--no-quotes", [&csv](int64_t count) { csv.quotes = count > 0; },
        "Whether quotes enclose cells, which is the default, or are just letters");
    group.add_flag("--decimal-comma", csv.decimal_comma, "Read 1,5 as one and a half");
  }

  void AddCat() {
    CLI::App& cat =
        Add("cat", Cat, "Print records as JSON Lines, which `write` reads back",
            "tenwire cat train.tfrecord --limit 3\n"
            "  tenwire cat train.tfrecord --feature label > labels.jsonl\n"
            "  tenwire cat events.tfevents --descriptor-set event.desc --message tensorflow.Event");
    AddRecordInputs(cat);
    AddRange(cat);
    cat.add_option("--feature,--features", arguments_.features,
                   "Print only this feature; may be repeated")
        ->allow_extra_args(false)
        ->type_name("KEY");
    cat.add_flag_function(
        "--pretty,!--no-pretty", [this](int64_t votes) { arguments_.pretty = votes > 0; },
        "Indent, and shorten long values (default: on a terminal)");
    CLI::Option* set = cat.add_option("--descriptor-set", arguments_.descriptor_set,
                                      "From protoc --include_imports --descriptor_set_out")
                           ->type_name("FILE");
    set->needs(
        cat.add_option("--message", arguments_.message, "The full name of the records' type in it")
            ->type_name("NAME")
            ->needs(set));
  }

  void AddSchema() {
    CLI::App& schema =
        Add("schema", ShowSchema, "Show what the records hold",
            "tenwire schema 'train-*'\n  tenwire schema train.tfrecord --python > read_train.py");
    AddRecordInputs(schema);
    CLI::Option* json = schema.add_flag("--json", arguments_.json, "Print JSON");
    schema.add_flag("--python", arguments_.python, "Print TensorFlow code that reads the files")
        ->excludes(json);
    CLI::Option* sample =
        schema
            .add_option_function<uint64_t>(
                "--sample",
                [this](uint64_t records) { arguments_.sample = SampleOptions::OfRecords(records); },
                "About how many records to read (default: 10000, or 256 MiB)")
            ->transform(WholeNumber());
    schema
        .add_flag_callback(
            "--all", [this] { arguments_.sample = {UINT64_MAX, UINT64_MAX}; }, "Read all records")
        ->excludes(sample);
  }

  void AddExtract() {
    CLI::App& extract =
        Add("extract", Extract, "Write a feature to one .npy array, or to a file for each record",
            "tenwire extract train.tfrecord --feature label -o labels.npy\n"
            "  tenwire extract train.tfrecord --feature image --name-feature filename -o images");
    AddRecordInputs(extract);
    AddOutput(extract)->description("A .npy file, or else a folder");
    AddRange(extract);
    extract
        .add_option_function<std::string>(
            "--feature", [this](const std::string& key) { arguments_.features = {key}; },
            "Default: the whole record")
        ->type_name("KEY");
    extract
        .add_option("--name-feature", arguments_.name_feature,
                    "Name each file after this feature, not after the record's number")
        ->type_name("KEY");
    AddFillLimit(extract);
  }

  void AddConvert() {
    CLI::App& convert =
        Add("convert", Convert, "Merge, split, reshard, recompress or shuffle TFRecord files",
            "tenwire convert 'train-*' -o all.tfrecord.gz\n"
            "  tenwire convert all.tfrecord.gz -o train --shards 8 --shuffle 42\n"
            "  tenwire convert all.tfrecord.gz -o test.tfrecord --shuffle 42 --limit 1000");
    AddRecordInputs(convert);
    AddRecordOutput(convert);
    AddRange(convert);
    CLI::Option* shuffle = convert
                               .add_option("--shuffle,--seed", arguments_.seed,
                                           "Shuffle all records, in the order that this seed gives")
                               ->transform(WholeNumber())
                               ->type_name("SEED");
    TakeSize(convert.add_option(
                 "--memory", arguments_.memory,
                 "For shuffling; the rest goes through files beside the output (default: 256MiB)"))
        ->needs(shuffle);
  }

  void AddTensorCommands() {
    CLI::App& encode = Add("encode", Encode, "Convert one .npy array to a TensorProto",
                           "tenwire encode x.npy -o x.pb");
    AddInputs(encode, "The .npy file")->expected(1);
    AddOutput(encode);
    AddDType(encode, kReinterpret);

    CLI::App& decode = Add("decode", Decode, "Convert one TensorProto to a .npy array",
                           "tenwire decode x.pb -o x.npy");
    AddInputs(decode, "The serialized tensor")->expected(1);
    AddOutput(decode);
    AddDType(decode, "Refuse a tensor of any other dtype");
    AddFillLimit(decode);
  }

  void AddFileCommands() {
    AddRecordInputs(
        Add("count", Count, "Print the number of records", "tenwire count train.tfrecord"));
    CLI::App& verify = Add("verify", Verify, "Check all records, and list every fault",
                           "tenwire verify data/*.tfrecord");
    AddRecordInputs(verify);
    verify.add_flag("--json", arguments_.json, "Print a JSON object for each file");

    CLI::App& index =
        Add("index", Index, "Write an index for random access, DALI and the tfrecord package",
            "tenwire index train.tfrecord");
    AddRecordInputs(index);
    AddOutput(index)->required(false)->description(
        "The index of a single file (default: FILE.idx)");

    CLI::App& repair = Add("repair", Repair, "Copy every intact record of damaged files",
                           "tenwire repair broken.tfrecord -o saved.tfrecord");
    AddRecordInputs(repair);
    AddRecordOutput(repair);
  }

  void AddFillLimit(CLI::App& command) {
    command
        .add_option("--max-fill-bytes", arguments_.max_fill_bytes,
                    "The fill limit: how much to make up for elements that a proto leaves out")
        ->transform(WholeNumber())
        ->capture_default_str();
  }

  void AddRange(CLI::App& command) {
    command.add_option("--skip", arguments_.skip, "Leave out this many records at the start")
        ->transform(WholeNumber());
    command.add_option("-n,--limit", arguments_.limit, "Take at most this many records")
        ->transform(WholeNumber());
  }

  static constexpr const char* kReinterpret =
      "Take the elements' bits as this dtype of the same size, such as bfloat16 or qint8";

  CLI::App& Add(const char* name, Command command, const char* summary, const char* examples) {
    return *app_.add_subcommand(name, summary)
                ->footer(std::string("Examples:\n  ") + examples)
                ->callback([this, command] { command_ = command; });
  }

  CLI::Option* AddInputs(CLI::App& command, const char* help) {
    return command.add_option("input", arguments_.inputs, help)->required()->type_name("FILE");
  }

  void AddRecordInputs(CLI::App& command) {
    AddInputs(command, "The TFRecord files, or patterns for them");
    command.add_flag("--allow-missing-shards", arguments_.allow_missing_shards,
                     "Take an incomplete set of shards");
  }

  CLI::Option* AddOutput(CLI::App& command) {
    CLI::Option* output = command.add_option("-o,--output", arguments_.output, "The file to write");
    command.add_flag("-f,--force", arguments_.writing.overwrite, "Replace the output if it exists");
    command.add_flag_callback(
        "--no-sync", [this] { arguments_.writing.sync = false; },
        "Do not wait for the output to reach the disk");
    return output->required()->type_name("FILE");
  }

  void AddRecordOutput(CLI::App& command) {
    WriteOptions& options = arguments_.writing;
    AddOutput(command);
    command
        .add_option("--compression", compression_,
                    "Default: gzip if the name ends with .gz, else none")
        ->transform(CLI::IsMember({"none", "gzip", "zlib"}, CLI::ignore_case));
    command
        .add_option("--level", options.level,
                    "Compress as TensorFlow does at this level; far slower than without")
        ->check(CLI::Range(1, 9));
    command.add_option("--threads", options.threads,
                       "Threads that compress (default: all processors)");
    command
        .add_option("--shards", options.shards, "Write this many files, named FILE-00000-of-00008")
        ->check(CLI::Range(1, 99'999));
    TakeSize(
        command.add_option("--shard-size", options.shard_bytes,
                           "Write files of up to this size before compression, such as 200MiB"));
    command.add_option("--suffix", options.suffix, "What follows the numbers in a shard's name");
    command.add_flag("--index", options.index, "Also write each file's index, as FILE.idx");
  }

  // Options that do not go together are bad usage, like any other wrong flag.
  void SettleWriteOptions() {
    WriteOptions& options = arguments_.writing;
    options.compression = CompressionFromName(compression_);
    options.compression = ResolveCompression(arguments_.output, options);
    const absl::Status valid = CheckWriteOptions(options);
    if (!valid.ok()) throw CLI::ValidationError(std::string(valid.message()));
    const std::vector<std::string>& columns = arguments_.csv.columns;
    if (std::set(columns.begin(), columns.end()).size() != columns.size())
      throw CLI::ValidationError("--columns", "has a name twice");
  }

  void AddDType(CLI::App& command, const char* help) {
    const auto take = [this](const std::string& name) {
      const absl::StatusOr<DType> dtype = DTypeFromName(name);
      if (!dtype.ok()) throw CLI::ValidationError("--dtype", std::string(dtype.status().message()));
      arguments_.dtype = *dtype;
    };
    command.add_option_function<std::string>("--dtype", take, help)->type_name("NAME");
  }

  CLI::App app_{"Writes and reads TensorFlow's data formats without TensorFlow.", "tenwire"};
  Arguments arguments_;
  std::string compression_;
  Command command_ = nullptr;
};

}  // namespace

std::variant<Invocation, int> ParseCommandLine(int argc, char** argv) {
  return CommandLine().Parse(argc, argv);
}

}  // namespace tenwire::tool
