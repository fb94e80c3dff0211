"""Which names of the standard library sandboxed code may use, and what to write in place of the others."""

import re

MODULE_NAME = "verifier"  # the `__name__` of sandboxed code
FILENAME = "<verifier>"

# Listed by name, so that what a new Python adds stays out until someone has read it. Some need a recent Python.
EXPORTS = {
    "abc": "ABC abstractmethod",
    "ast": "literal_eval",
    "base64": "a85decode a85encode b16decode b16encode b32decode b32encode b32hexdecode b32hexencode b64decode "
    "b64encode b85decode b85encode decode decodebytes encode encodebytes standard_b64decode standard_b64encode "
    "urlsafe_b64decode urlsafe_b64encode z85decode z85encode",
    "binascii": "ASCII85_ALPHABET BASE32HEX_ALPHABET BASE32_ALPHABET BASE64_ALPHABET BASE85_ALPHABET BINHEX_ALPHABET "
    "CRYPT_ALPHABET Error Incomplete URLSAFE_BASE64_ALPHABET UU_ALPHABET Z85_ALPHABET a2b_ascii85 a2b_base32 "
    "a2b_base64 a2b_base85 a2b_hex a2b_qp a2b_uu b2a_ascii85 b2a_base32 b2a_base64 b2a_base85 b2a_hex b2a_qp b2a_uu "
    "crc32 crc_hqx hexlify unhexlify",
    "bisect": "bisect bisect_left bisect_right insort insort_left insort_right",
    "calendar": "APRIL AUGUST Calendar DECEMBER Day FEBRUARY FRIDAY IllegalMonthError IllegalWeekdayError JANUARY "
    "JULY JUNE MARCH MAY MONDAY Month NOVEMBER OCTOBER SATURDAY SEPTEMBER SUNDAY THURSDAY TUESDAY TextCalendar "
    "WEDNESDAY calendar day_abbr day_name firstweekday isleap leapdays mdays month month_abbr month_name "
    "monthcalendar monthrange setfirstweekday standalone_month_abbr standalone_month_name timegm weekday weekheader",
    "cmath": "acos acosh asin asinh atan atanh cos cosh e exp inf infj isclose isfinite isinf isnan log log10 nan "
    "nanj phase pi polar rect sin sinh sqrt tan tanh tau",
    "collections": "ChainMap Counter OrderedDict UserDict UserList UserString defaultdict deque namedtuple",
    "collections.abc": "AsyncGenerator AsyncIterable AsyncIterator Awaitable Buffer ByteString Callable Collection "
    "Container Coroutine Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping "
    "MutableSequence MutableSet Reversible Sequence Set Sized ValuesView",
    "contextlib": "AbstractContextManager ContextDecorator ExitStack closing contextmanager nullcontext suppress",
    "copy": "Error copy deepcopy replace",
    "csv": "Dialect DictReader DictWriter Error QUOTE_ALL QUOTE_MINIMAL QUOTE_NONE QUOTE_NONNUMERIC QUOTE_NOTNULL "
    "QUOTE_STRINGS Sniffer excel excel_tab field_size_limit get_dialect list_dialects reader register_dialect "
    "unix_dialect unregister_dialect writer",
    "dataclasses": "Field FrozenInstanceError InitVar KW_ONLY MISSING asdict astuple dataclass field fields "
    "is_dataclass replace",
    "datetime": "MAXYEAR MINYEAR UTC date datetime time timedelta timezone tzinfo",
    "decimal": "BasicContext Clamped Context ConversionSyntax Decimal DecimalException DecimalTuple DivisionByZero "
    "DivisionImpossible DivisionUndefined ExtendedContext FloatOperation HAVE_CONTEXTVAR HAVE_THREADS IEEEContext "
    "IEEE_CONTEXT_MAX_BITS Inexact InvalidContext InvalidOperation MAX_EMAX MAX_PREC MIN_EMIN MIN_ETINY Overflow "
    "ROUND_05UP ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_DOWN ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP Rounded "
    "SPEC_VERSION Subnormal Underflow getcontext localcontext setcontext",
    "difflib": "Differ IS_CHARACTER_JUNK IS_LINE_JUNK Match SequenceMatcher context_diff diff_bytes "
    "get_close_matches ndiff restore unified_diff",
    "enum": "CONFORM CONTINUOUS EJECT Enum EnumCheck Flag FlagBoundary IntEnum IntFlag KEEP NAMED_FLAGS ReprEnum "
    "STRICT StrEnum UNIQUE auto bin member nonmember property show_flag_values unique verify",
    "fnmatch": "filter filterfalse fnmatch fnmatchcase translate",
    "fractions": "Fraction",
    "functools": "Placeholder cache cached_property cmp_to_key lru_cache partial partialmethod reduce singledispatch "
    "singledispatchmethod total_ordering update_wrapper wraps",
    "graphlib": "CycleError TopologicalSorter",
    "hashlib": "algorithms_available algorithms_guaranteed blake2b blake2s md5 new pbkdf2_hmac scrypt sha1 sha224 "
    "sha256 sha384 sha3_224 sha3_256 sha3_384 sha3_512 sha512 shake_128 shake_256",
    "heapq": "heapify heapify_max heappop heappop_max heappush heappush_max heappushpop heappushpop_max heapreplace "
    "heapreplace_max merge nlargest nsmallest",
    "html": "escape unescape",
    "html.entities": "codepoint2name entitydefs html5 name2codepoint",
    "html.parser": "HTMLParser",
    "io": "BytesIO StringIO",
    "ipaddress": "AddressValueError IPV4LENGTH IPV6LENGTH IPv4Address IPv4Interface IPv4Network IPv6Address "
    "IPv6Interface IPv6Network NetmaskValueError collapse_addresses get_mixed_type_key ip_address ip_interface "
    "ip_network summarize_address_range v4_int_to_packed v6_int_to_packed",
    "itertools": "accumulate batched chain combinations combinations_with_replacement compress count cycle dropwhile "
    "filterfalse groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest",
    "json": "JSONDecodeError JSONDecoder JSONEncoder dump dumps load loads",
    "json.decoder": "JSONDecodeError JSONDecoder",
    "keyword": "iskeyword issoftkeyword kwlist softkwlist",
    "math": "acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e erf erfc exp "
    "exp2 expm1 fabs factorial floor fma fmax fmin fmod frexp fsum gamma gcd hypot inf isclose isfinite isinf isnan "
    "isnormal isqrt issubnormal lcm ldexp lgamma log log10 log1p log2 modf nan nextafter perm pi pow prod radians "
    "remainder signbit sin sinh sqrt sumprod tan tanh tau trunc ulp",
    "numbers": "Complex Integral Number Rational Real",
    "operator": "abs add and_ attrgetter call concat contains countOf delitem eq floordiv ge getitem gt iadd iand "
    "iconcat ifloordiv ilshift imatmul imod imul index indexOf inv invert ior ipow irshift is_ is_none is_not "
    "is_not_none isub itemgetter itruediv ixor le length_hint lshift lt matmul methodcaller mod mul ne neg not_ or_ "
    "pos pow rshift setitem sub truediv truth xor",
    "re": "A ASCII DOTALL I IGNORECASE L LOCALE M MULTILINE Match NOFLAG Pattern PatternError RegexFlag S Scanner U "
    "UNICODE VERBOSE X compile error escape findall finditer fullmatch match prefixmatch purge search split sub subn "
    "template",
    "shlex": "join quote split",
    "statistics": "NormalDist StatisticsError correlation covariance fmean geometric_mean harmonic_mean kde "
    "linear_regression mean median median_grouped median_high median_low mode multimode pstdev pvariance quantiles "
    "stdev variance",
    "string": "Formatter Template ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits "
    "printable punctuation whitespace",
    "struct": "Struct calcsize error iter_unpack pack pack_into unpack unpack_from",
    "textwrap": "TextWrapper dedent fill indent shorten wrap",
    "typing": "AbstractSet Annotated Any AnyStr AsyncContextManager AsyncGenerator AsyncIterable AsyncIterator "
    "Awaitable BinaryIO ByteString Callable ChainMap ClassVar Collection Concatenate Container ContextManager "
    "Coroutine Counter DefaultDict Deque Dict Final FrozenSet Generator Generic Hashable IO ItemsView Iterable "
    "Iterator KeysView List Literal LiteralString Mapping MappingView Match MutableMapping MutableSequence "
    "MutableSet NamedTuple Never NewType NoDefault NoExtraItems NoReturn NotRequired Optional OrderedDict ParamSpec "
    "ParamSpecArgs ParamSpecKwargs Pattern Protocol ReadOnly Required Reversible Self Sequence Set Sized SupportsAbs "
    "SupportsBytes SupportsComplex SupportsFloat SupportsIndex SupportsInt SupportsRound TYPE_CHECKING Text TextIO "
    "Tuple Type TypeAlias TypeAliasType TypeForm TypeGuard TypeIs TypeVar TypeVarTuple TypedDict Union Unpack "
    "ValuesView assert_never assert_type cast dataclass_transform disjoint_base final get_args get_origin "
    "get_protocol_members is_protocol is_typeddict no_type_check no_type_check_decorator overload override "
    "reveal_type runtime_checkable",
    "unicodedata": "UCD bidirectional block category combining decimal decomposition digit east_asian_width "
    "extended_pictographic grapheme_cluster_break indic_conjunct_break is_normalized isxidcontinue isxidstart "
    "iter_graphemes lookup mirrored name normalize numeric ucd_3_2_0 unidata_version",
    "urllib.parse": "DefragResult DefragResultBytes ParseResult ParseResultBytes SplitResult SplitResultBytes "
    "parse_qs parse_qsl quote quote_from_bytes quote_plus unquote unquote_plus unquote_to_bytes urldefrag urlencode "
    "urljoin urlparse urlsplit urlunparse urlunsplit",
    "uuid": "MAX NAMESPACE_DNS NAMESPACE_OID NAMESPACE_URL NAMESPACE_X500 NIL RESERVED_FUTURE RESERVED_MICROSOFT "
    "RESERVED_NCS RFC_4122 SafeUUID UUID uuid3 uuid5",
    "zlib": "DEFLATED DEF_BUF_SIZE DEF_MEM_LEVEL MAX_WBITS Z_BEST_COMPRESSION Z_BEST_SPEED Z_BLOCK "
    "Z_DEFAULT_COMPRESSION Z_DEFAULT_STRATEGY Z_FILTERED Z_FINISH Z_FIXED Z_FULL_FLUSH Z_HUFFMAN_ONLY "
    "Z_NO_COMPRESSION Z_NO_FLUSH Z_PARTIAL_FLUSH Z_RLE Z_SYNC_FLUSH Z_TREES adler32 adler32_combine compress "
    "compressobj crc32 crc32_combine decompress decompressobj error",
}
MODULES = frozenset({*EXPORTS, "urllib"})

_USE_ARGUMENTS = "Compute the result from the arguments alone"
_USE_A_CLASS = "Write a class statement"
_RETURN_IT = "Return the value"

# The advice for each group of modules, builtins and names in modules that stay out.
_ALTERNATIVES = {
    "open input breakpoint help copyright credits license id random secrets os pathlib": _USE_ARGUMENTS,
    "eval exec compile": "Use json.loads or ast.literal_eval to read a value, and operator for arithmetic",
    "globals locals vars dir": "Name the values, or use dataclasses.asdict",
    "exit quit": _RETURN_IT,
    "hash": "Its result differs between runs. Compare the values, or use hashlib",
    "aiter anext contextlib.AbstractAsyncContextManager contextlib.AsyncExitStack contextlib.aclosing "
    "contextlib.asynccontextmanager": "Use plain functions and loops",
    "sys": "Use math.inf for a bound, and a loop in place of deep recursion",
    "time": "Use datetime, and take the present moment as an argument",
    "zoneinfo pytz": "Use datetime.timezone with a fixed offset",
    "dateutil": "Use datetime and calendar",
    "regex": "Use re",
    "typing_extensions": "Use typing",
    "types": "Use a dataclass or a dict",
    "abc.ABCMeta abc.abstractclassmethod abc.abstractproperty abc.abstractstaticmethod abc.get_cache_token "
    "abc.update_abstractmethods": "Inherit from abc.ABC and use abstractmethod",
    "calendar.HTMLCalendar calendar.LocaleHTMLCalendar calendar.LocaleTextCalendar calendar.prcal "
    "calendar.prmonth": "Use calendar.Calendar or calendar.month",
    "contextlib.chdir contextlib.redirect_stderr contextlib.redirect_stdout": _RETURN_IT,
    "dataclasses.make_dataclass enum.EnumDict enum.EnumMeta enum.EnumType enum.global_enum enum.global_enum_repr "
    "enum.global_flag_repr enum.global_str enum.pickle_by_enum_name enum.pickle_by_global_name": _USE_A_CLASS,
    "decimal.DefaultContext": "Use decimal.getcontext or decimal.localcontext",
    "difflib.HtmlDiff": "Use difflib.ndiff or difflib.unified_diff",
    "functools.WRAPPER_ASSIGNMENTS functools.WRAPPER_UPDATES": "Use functools.wraps with its defaults",
    "hashlib.file_digest": "Hash the bytes with hashlib.sha256",
    "shlex.shlex": "Use shlex.split",
    "statistics.kde_random uuid.getnode uuid.uuid1 uuid.uuid4 uuid.uuid6 uuid.uuid7 uuid.uuid8": _USE_ARGUMENTS,
    "typing.ForwardRef typing.clear_overloads typing.evaluate_forward_ref typing.get_overloads "
    "typing.get_type_hints": "Annotations are not evaluated. Use isinstance",
}
WITHHELD = {name: advice for names, advice in _ALTERNATIVES.items() for name in names.split()}

# What Python's own code imports on first use. These are loaded for it, and never handed out.
_HELPERS = re.compile(
    r"encodings\.\w+|_(colorize|strptime|pylong|pydecimal|md5|sha\d+|blake2)|annotationlib|copyreg|inspect|time"
    r"|tokenize|weakref|string\.templatelib"
)
_ALWAYS_LOADED = ("copy", "encodings.ascii", "encodings.latin_1", "heapq", "time", "unicodedata", "weakref")


def lacks(module: str, name: str) -> str | None:
    """Why `name` cannot be taken from an allowed module, if it cannot."""
    offered, dotted = EXPORTS.get(module, "").split(), f"{module}.{name}"
    if name in offered or dotted in MODULES or name == "__name__":
        return None
    offered += [other for other in EXPORTS if other.startswith(f"{module}.")]
    return f"{dotted} is not available. {WITHHELD.get(dotted) or 'Choose from: ' + ', '.join(offered)}."


def cannot_import(module: str) -> str:
    advice = WITHHELD.get(module.partition(".")[0])
    return f"{module} cannot be imported. {advice + '. ' if advice else ''}Allowed modules: {', '.join(EXPORTS)}."


def likely_imports(source: str) -> set[str]:
    """What to import while files can still be opened. A module that this misses costs one restart of the worker."""
    words = {word for line in source.splitlines() if "import" in line for word in re.findall(r"\w+", line)}
    named = {module for module in EXPORTS if words.issuperset(module.split("."))}
    return named | set(_ALWAYS_LOADED) | ({"_strptime"} if "strptime" in source else set())


def may_load(module: str) -> bool:
    """Whether a worker's request to be restarted with `module` is granted."""
    return module in MODULES or bool(_HELPERS.fullmatch(module))
